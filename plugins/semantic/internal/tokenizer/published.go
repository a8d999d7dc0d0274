package tokenizer

import (
	"strings"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/sdk/go/codec"
)

//go:generate go run ../../../../sdk/go/codecgen published

// published is what is read of a tokenizer.json.
type published struct {
	AddedTokens   []addedToken  `json:"added_tokens"`
	Normalizer    normalizer    `json:"normalizer"`
	PreTokenizer  preTokenizer  `json:"pre_tokenizer"`
	PostProcessor postProcessor `json:"post_processor"`
	Model         vocabulary    `json:"model"`
}

type addedToken struct {
	ID      uint32 `json:"id"`
	Content string `json:"content"`
	Special bool   `json:"special"`
}

type normalizer struct {
	Type         string `json:"type"`
	CleanText    bool   `json:"clean_text"`
	Ideographs   bool   `json:"handle_chinese_chars"`
	StripAccents *bool  `json:"strip_accents"`
	Lowercase    bool   `json:"lowercase"`
	CharacterMap string `json:"precompiled_charsmap"`
}

type preTokenizer struct {
	Type           string         `json:"type"`
	Steps          []preTokenizer `json:"pretokenizers"`
	AddPrefixSpace bool           `json:"add_prefix_space"`
	PrependScheme  string         `json:"prepend_scheme"`
	Replacement    string         `json:"replacement"`
	UseRegex       *bool          `json:"use_regex"`
}

type postProcessor struct {
	Type      string         `json:"type"`
	Pair      []templateItem `json:"pair"`
	First     abi.JSON       `json:"cls"`
	Separator abi.JSON       `json:"sep"`
}

type templateItem struct {
	Marker *templatePart `json:"SpecialToken"`
	Text   *templatePart `json:"Sequence"`
}

type templatePart struct {
	ID   string `json:"id"`
	Type int    `json:"type_id"`
}

type vocabulary struct {
	Type         string   `json:"type"`
	Pieces       abi.JSON `json:"vocab"`
	Merges       abi.JSON `json:"merges"`
	Unknown      string   `json:"unk_token"`
	UnknownID    *uint32  `json:"unk_id"`
	Continuation string   `json:"continuing_subword_prefix"`
	WordEnd      string   `json:"end_of_word_suffix"`
	LongestWord  uint32   `json:"max_input_chars_per_word"`
	ByteFallback bool     `json:"byte_fallback"`
	IgnoreMerges bool     `json:"ignore_merges"`
}

type piece struct {
	text  string
	id    uint32
	score float32
}

// readPieces takes an object of ids, or a list of texts with their scores.
func readPieces(raw abi.JSON) (pieces []piece, err error) {
	r := codec.NewReader(string(raw))
	if r.Peek() == codec.KindObject {
		for r.Object(); r.Member(); {
			text := r.Key()
			pieces = append(pieces, piece{text: text, id: uint32(r.Uint(32))})
		}
		return pieces, r.End()
	}
	for r.Array(); r.Element(); {
		next := piece{id: uint32(len(pieces))}
		readPair(r, func() { next.text = r.Text() }, func() { next.score = float32(r.Float(64)) })
		pieces = append(pieces, next)
	}
	return pieces, r.End()
}

type merge struct{ left, right string }

// readMerges takes each merge as a list of two texts, or as one with a space.
func readMerges(raw abi.JSON) (merges []merge, err error) {
	r := codec.NewReader(string(raw))
	for r.Array(); r.Element(); {
		var m merge
		if r.Peek() == codec.KindText {
			m.left, m.right, _ = strings.Cut(r.Text(), " ")
		} else {
			readPair(r, func() { m.left = r.Text() }, func() { m.right = r.Text() })
		}
		merges = append(merges, m)
	}
	return merges, r.End()
}

// markerText returns the text of a marker that is written with its id, or "".
func markerText(raw abi.JSON) (text string) {
	r := codec.NewReader(string(raw))
	readPair(r, func() { text = r.Text() }, r.Skip)
	return text
}

func readPair(r *codec.Reader, readFirst, readSecond func()) {
	count := 0
	for r.Array(); r.Element(); count++ {
		if count == 0 {
			readFirst()
		} else {
			readSecond()
		}
	}
	if count != 2 {
		r.Fail("expected a list of two")
	}
}
