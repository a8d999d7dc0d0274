package main

import (
	"errors"
	"math/big"
	"strconv"
	"strings"
	"time"
)

const (
	// maxDigits bounds a number as it is written, in the input or the result.
	maxDigits = 1000
	// shownDigits is how many significant decimals an endless fraction gets.
	shownDigits = 20
)

var errTooLarge = errors.New("a number is too long to work with exactly")

// value is a number, a date or a word.
type value interface{ result() (result, error) }

type number struct {
	*big.Rat
	// unit is set on a distance between dates. Arithmetic drops it.
	unit string
}

func whole(n int64) number { return number{Rat: big.NewRat(n, 1)} }

func (n number) result() (result, error) {
	places, exact := n.FloatPrec()
	if !exact || places > maxDigits/2 {
		// A bit is worth about three tenths of a digit.
		zeros := max(0, n.Denom().BitLen()-n.Num().BitLen()) * 3 / 10
		places, exact = zeros+shownDigits, false
	}
	if places > maxDigits || n.Num().BitLen()-n.Denom().BitLen() > 4*maxDigits {
		return result{}, errTooLarge
	}
	text := n.FloatString(places)
	if len(text) > maxDigits {
		return result{}, errTooLarge
	}
	return result{Value: text, Unit: n.unit, Approximate: !exact}, nil
}

// count returns a value as a whole number of modest size.
func count(v value) (int, error) {
	const most = 10_000_000
	if n, ok := v.(number); ok && n.IsInt() && n.Num().CmpAbs(big.NewInt(most)) <= 0 {
		return int(n.Num().Int64()), nil
	}
	return 0, errors.New("a power, or a count of places, days, months or years, must be a whole number up to " + strconv.Itoa(most))
}

// date is midnight, UTC, in the Gregorian calendar.
type date struct{ time.Time }

func dateOf(t time.Time) (value, error) {
	if t.Year() < 1 || t.Year() > 9999 {
		return nil, errors.New("a date must lie in the years 1 to 9999")
	}
	return date{t}, nil
}

func (d date) result() (result, error) { return result{Value: d.Format(time.DateOnly)}, nil }

// word is an answer that takes no further part in arithmetic.
type word string

func (w word) result() (result, error) { return result{Value: string(w)}, nil }

func apply(operator string, left, right value) (value, error) {
	if strings.ContainsAny(operator, "<=>") {
		order, err := compare(left, right)
		holds := strings.Contains(operator, "<=>"[order+1:order+2]) != (operator == "!=")
		return word(strconv.FormatBool(holds)), err
	}
	x, xIsNumber := left.(number)
	y, yIsNumber := right.(number)
	from, fromIsDate := left.(date)
	to, toIsDate := right.(date)
	switch {
	case xIsNumber && yIsNumber:
		return arithmetic(operator, x, y)
	case fromIsDate && toIsDate && operator == "-":
		return number{big.NewRat(from.Unix()-to.Unix(), 24*60*60), "days"}, nil
	case xIsNumber && toIsDate && operator == "+":
		return apply(operator, right, left)
	case fromIsDate && yIsNumber && (operator == "+" || operator == "-"):
		if y.unit != "" && y.unit != "days" {
			return nil, errors.New("only days can be added to a date; use add_" + y.unit)
		}
		days, err := count(y)
		if err != nil {
			return nil, err
		}
		if operator == "-" {
			days = -days
		}
		return dateOf(from.AddDate(0, 0, days))
	}
	return nil, errors.New(operator + " needs two numbers; dates allow date - date, date + days and date - days")
}

func compare(left, right value) (int, error) {
	switch x := left.(type) {
	case number:
		if y, ok := right.(number); ok {
			return x.Cmp(y.Rat), nil
		}
	case date:
		if y, ok := right.(date); ok {
			return x.Compare(y.Time), nil
		}
	}
	return 0, errors.New("only two numbers or two dates can be compared")
}
