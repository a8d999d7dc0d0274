package main

import (
	"errors"
	"math/big"
	"time"
)

func call(name string, arguments []value) (value, error) {
	first, last := arguments[0], arguments[len(arguments)-1]
	x, isNumber := first.(number)
	day, isDate := first.(date)
	usage := func(parameters string) (value, error) {
		return nil, errors.New("write " + name + "(" + parameters + ")")
	}
	switch name {
	case "sum", "mean":
		return total(arguments, name == "mean")
	case "min":
		return extreme(arguments, -1)
	case "max":
		return extreme(arguments, +1)
	case "abs", "floor", "ceil":
		if len(arguments) != 1 || !isNumber {
			return usage("number")
		}
		return number{unary(name, x.Rat), x.unit}, nil
	case "round":
		if len(arguments) > 2 || !isNumber {
			return usage("number, places")
		}
		if len(arguments) == 1 {
			last = whole(0)
		}
		return round(x, last)
	case "add_months", "add_years":
		if len(arguments) != 2 || !isDate {
			return usage("date, count")
		}
		n, err := count(last)
		if err != nil {
			return nil, err
		}
		if name == "add_years" {
			n *= 12
		}
		return dateOf(addMonths(day.Time, n))
	case "months_between", "years_between":
		to, ok := last.(date)
		if len(arguments) != 2 || !isDate || !ok {
			return usage("date, date")
		}
		months := int64(wholeMonths(day.Time, to.Time))
		if name == "years_between" {
			return number{big.NewRat(months/12, 1), "years"}, nil
		}
		return number{big.NewRat(months, 1), "months"}, nil
	case "weekday":
		if len(arguments) != 1 || !isDate {
			return usage("date")
		}
		return word(day.Weekday().String()), nil
	}
	return nil, errors.New("there is no function " + name + "; there are round, floor, ceil, abs, min, max, sum, mean, " +
		"add_months, add_years, months_between, years_between and weekday")
}

func total(terms []value, mean bool) (sum value, err error) {
	sum = whole(0)
	for _, term := range terms {
		if _, ok := term.(number); !ok {
			return nil, errors.New("sum and mean take only numbers")
		}
		if sum, err = apply("+", sum, term); err != nil {
			return nil, err
		}
	}
	if mean {
		return apply("/", sum, whole(int64(len(terms))))
	}
	return sum, nil
}

// extreme returns the least value if direction is -1, and the greatest if +1.
func extreme(values []value, direction int) (value, error) {
	best := values[0]
	for _, v := range values {
		order, err := compare(v, best)
		if err != nil {
			return nil, err
		}
		if order == direction {
			best = v
		}
	}
	return best, nil
}

func unary(name string, x *big.Rat) *big.Rat {
	if name == "abs" {
		return new(big.Rat).Abs(x)
	}
	n := new(big.Int).Div(x.Num(), x.Denom())
	if name == "ceil" && !x.IsInt() {
		n.Add(n, big.NewInt(1))
	}
	return new(big.Rat).SetInt(n)
}

// round takes halves away from zero. Negative places round to tens, hundreds
// and so on.
func round(x number, places value) (value, error) {
	if n, err := count(places); err == nil && max(n, -n) > maxDigits {
		return nil, errTooLarge
	}
	power, err := apply("^", whole(10), places)
	if err != nil {
		return nil, err
	}
	scale := power.(number)
	raised := add(multiply(number{Rat: unary("abs", x.Rat)}, scale), number{Rat: big.NewRat(1, 2)})
	rounded := unary("floor", raised.Rat)
	if x.Sign() < 0 {
		rounded.Neg(rounded)
	}
	return number{rounded.Quo(rounded, scale.Rat), x.unit}, nil
}

// addMonths keeps the day of the month, or takes the last if there is no such day.
func addMonths(t time.Time, months int) time.Time {
	last := time.Date(t.Year(), t.Month()+time.Month(months)+1, 0, 0, 0, 0, 0, time.UTC)
	return last.AddDate(0, 0, min(0, t.Day()-last.Day()))
}

// wholeMonths counts the months that can be added to the earlier date without
// passing the later. It is negative if to is the earlier.
func wholeMonths(from, to time.Time) int {
	if to.Before(from) {
		return -wholeMonths(to, from)
	}
	months := 12*(to.Year()-from.Year()) + int(to.Month()-from.Month())
	if addMonths(from, months).After(to) {
		months--
	}
	return months
}
