// Package numeral spells the numbers of items and pages, in capitals. Each
// function takes a number from 1 to [Max].
package numeral

import "strings"

// Max is the largest number that Roman signs can spell.
const Max = 3999

// Latin is the alphabet of most lists.
const Latin = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"

// Roman spells 14 as XIV.
func Roman(number int) string {
	signs := strings.Fields("M CM D CD C XC L XL X IX V IV I")
	var text string
	for i, value := range []int{1000, 900, 500, 400, 100, 90, 50, 40, 10, 9, 5, 4, 1} {
		text += strings.Repeat(signs[i], number/value)
		number %= value
	}
	return text
}

// Column counts as the columns of a sheet do: Z, AA, AB.
func Column(number int) string {
	if number == 0 {
		return ""
	}
	return Column((number-1)/len(Latin)) + string(Latin[(number-1)%len(Latin)])
}

// Repeated goes on after the last letter of an alphabet by doubling: Z, AA, BB.
func Repeated(number int, alphabet string) string {
	letters := []rune(alphabet)
	return strings.Repeat(string(letters[(number-1)%len(letters)]), (number-1)/len(letters)+1)
}
