package analysis

import (
	"unicode"
	"unicode/utf8"
)

//go:generate go run ./gen folds.go

// AppendFold appends a token to dst in lower case, without accents, optional
// vowel points or compatibility forms. Composed and decomposed spellings fold
// alike.
func AppendFold(dst []byte, token string) []byte {
	for _, r := range token {
		switch {
		case 'A' <= r && r <= 'Z':
			dst = append(dst, byte(r)|0x20)
		case r < utf8.RuneSelf:
			dst = append(dst, byte(r))
		case 0xAC00 <= r && r <= 0xD7A3:
			dst = appendJamo(dst, r-0xAC00)
		case 0x430 <= r && r <= 0x44F && r != 'й', 0x62A <= r && r <= 0x63A, 0x641 <= r && r <= 0x648,
			r == 'ا', 0x4E00 <= r && r <= 0x9FFF:
			dst = utf8.AppendRune(dst, r) // common, and never in the table
		default:
			if folded, ok := lookUpFold(r); ok {
				dst = append(dst, folded...)
			} else {
				dst = utf8.AppendRune(dst, unicode.ToLower(r))
			}
		}
	}
	return dst
}

// appendJamo decomposes the Hangul syllable with that number.
func appendJamo(dst []byte, n rune) []byte {
	const vowels, finals = 21, 28
	dst = utf8.AppendRune(dst, 0x1100+n/(vowels*finals))
	dst = utf8.AppendRune(dst, 0x1161+n/finals%vowels)
	if n%finals != 0 {
		dst = utf8.AppendRune(dst, 0x11A7+n%finals)
	}
	return dst
}

// lookUpFold searches the generated table. Linking x/text/unicode/norm instead
// would add a sixth to a module that every process loads.
func lookUpFold(r rune) (string, bool) {
	for low, high := 0, len(foldKeys); low < high; {
		switch middle := (low + high) / 2; {
		case rune(foldKeys[middle]) < r:
			low = middle + 1
		case rune(foldKeys[middle]) > r:
			high = middle
		default:
			return foldText[foldStarts[middle]:foldStarts[middle+1]], true
		}
	}
	return "", false
}
