package numbering

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/spanseal/spanseal/plugins/internal/numeral"
)

// alphabets are the formats that go on after their last letter by doubling: aa, bb.
var alphabets = map[string]string{
	"lowerLetter":  "abcdefghijklmnopqrstuvwxyz",
	"upperLetter":  numeral.Latin,
	"russianLower": "абвгдежзиклмнопрстуфхцчшщыэюя",
	"russianUpper": "АБВГДЕЖЗИКЛМНОПРСТУФХЦЧШЩЫЭЮЯ",
}

// Spell writes a number in a format, or in digits if the format is not known.
func Spell(number int, format string) string {
	switch {
	case format == "none" || format == "bullet":
		return ""
	case format == "decimalZero":
		return fmt.Sprintf("%02d", number)
	case number < 1 || number > numeral.Max:
		return strconv.Itoa(number)
	}
	if alphabet := alphabets[format]; alphabet != "" {
		return numeral.Repeated(number, alphabet)
	}
	switch format {
	case "upperColumn":
		return numeral.Column(number)
	case "lowerColumn":
		return strings.ToLower(numeral.Column(number))
	case "upperRoman":
		return numeral.Roman(number)
	case "lowerRoman":
		return strings.ToLower(numeral.Roman(number))
	case "ordinal":
		return strconv.Itoa(number) + ordinalSuffix(number)
	case "cardinalText":
		return english(number, cardinals, "y")
	case "ordinalText":
		return english(number, ordinals, "ieth")
	case "chineseCounting", "chineseCountingThousand", "japaneseCounting", "taiwaneseCounting", "taiwaneseCountingThousand":
		return chinese(number)
	case "decimalEnclosedCircle", "decimalEnclosedCircleChinese":
		if number <= 20 {
			return string('①' + rune(number-1))
		}
	}
	return strconv.Itoa(number)
}

func ordinalSuffix(number int) string {
	if last := number % 10; last >= 1 && last <= 3 && number%100/10 != 1 {
		return []string{"st", "nd", "rd"}[last-1]
	}
	return "th"
}

const (
	cardinals = "One Two Three Four Five Six Seven Eight Nine Ten Eleven Twelve Thirteen Fourteen Fifteen Sixteen Seventeen Eighteen Nineteen"
	ordinals  = "First Second Third Fourth Fifth Sixth Seventh Eighth Ninth Tenth Eleventh Twelfth Thirteenth Fourteenth Fifteenth Sixteenth Seventeenth Eighteenth Nineteenth"
	tenStems  = "Twent Thirt Fort Fift Sixt Sevent Eight Ninet"
)

func english(number int, units, tensEnding string) string {
	switch {
	case number < 20:
		return strings.Fields(units)[number-1]
	case number > 99:
		return strconv.Itoa(number)
	}
	stem := strings.Fields(tenStems)[number/10-2]
	if number%10 == 0 {
		return stem + tensEnding
	}
	return stem + "y-" + strings.ToLower(strings.Fields(units)[number%10-1])
}

func chinese(number int) string {
	digits := []string{"", "一", "二", "三", "四", "五", "六", "七", "八", "九"}
	switch {
	case number < 10:
		return digits[number]
	case number < 20:
		return "十" + digits[number%10]
	case number < 100:
		return digits[number/10] + "十" + digits[number%10]
	}
	return strconv.Itoa(number)
}
