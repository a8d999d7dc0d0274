package numbering

import (
	"fmt"
	"strconv"
	"strings"
)

// alphabets are the formats that go on after their last letter by doubling: aa, bb.
var alphabets = map[string]string{
	"lowerLetter":  "abcdefghijklmnopqrstuvwxyz",
	"upperLetter":  "ABCDEFGHIJKLMNOPQRSTUVWXYZ",
	"russianLower": "абвгдежзиклмнопрстуфхцчшщыэюя",
	"russianUpper": "АБВГДЕЖЗИКЛМНОПРСТУФХЦЧШЩЫЭЮЯ",
}

// Spell writes a number in a format, or in digits if the format is not known.
func Spell(number int, format string) string {
	const maxSpelled = 3999
	switch {
	case format == "none" || format == "bullet":
		return ""
	case format == "decimalZero":
		return fmt.Sprintf("%02d", number)
	case number < 1 || number > maxSpelled:
		return strconv.Itoa(number)
	}
	if alphabet := []rune(alphabets[format]); len(alphabet) > 0 {
		return strings.Repeat(string(alphabet[(number-1)%len(alphabet)]), (number-1)/len(alphabet)+1)
	}
	switch format {
	case "upperColumn":
		return column(number)
	case "lowerColumn":
		return strings.ToLower(column(number))
	case "upperRoman":
		return roman(number)
	case "lowerRoman":
		return strings.ToLower(roman(number))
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

// column counts as the columns of a sheet do: Z, AA, AB.
func column(number int) string {
	if number == 0 {
		return ""
	}
	return column((number-1)/26) + string('A'+rune((number-1)%26))
}

func roman(number int) string {
	signs := strings.Fields("M CM D CD C XC L XL X IX V IV I")
	var text string
	for i, value := range []int{1000, 900, 500, 400, 100, 90, 50, 40, 10, 9, 5, 4, 1} {
		text += strings.Repeat(signs[i], number/value)
		number %= value
	}
	return text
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
