package schema

import (
	"cmp"
	"fmt"
	"math/big"
	"math/bits"
	"strconv"
	"strings"
	"unicode/utf8"
)

func (e *evaluation) hasType(n *node, v value, kind kinds) bool {
	if n.types == 0 || n.types&kind != 0 {
		return true
	}
	if kind != kindNumber || n.types&kindInteger == 0 {
		return false
	}
	e.spend(len(v) / bytesPerStep)
	return v.plain() || !n.plainIntegers && e.rational(v).IsInt()
}

func (e *evaluation) checkType(n *node, v value, kind kinds) bool {
	return e.hasType(n, v, kind) || e.fail("type", func() (string, string) {
		var wanted []string
		for i, name := range kindNames {
			if n.types&(1<<i) != 0 {
				wanted = append(wanted, name)
			}
		}
		found := kindNames[bits.TrailingZeros8(uint8(kind))]
		if kind&(kindBoolean|kindNumber|kindString) != 0 {
			found = "the " + found + " " + e.show(v)
		}
		return fmt.Sprintf("expected %s, found %s", strings.Join(wanted, " or "), found), ""
	})
}

// show renders a value for a message.
func (e *evaluation) show(v value) string {
	switch v.kind() {
	case kindString:
		return quote(string(e.content(v)))
	case kindArray, kindObject:
		return "the value"
	}
	return clip(string(v))
}

func (e *evaluation) checkChoices(n *node, v value) bool {
	for _, c := range n.choices {
		e.key = e.appendKey(e.key[:0], v)
		if !c.keys[string(e.key)] {
			return e.fail(c.keyword, func() (string, string) {
				return e.show(v) + " is not allowed; expected " + clip(strings.Join(c.texts, " or ")), ""
			})
		}
	}
	return true
}

// bound is a minimum or a maximum.
type bound struct {
	keyword, phrase string
	limit           *big.Rat
	double          float64
	// side is the sign of the comparison of a good number with the limit.
	side      int
	inclusive bool
}

// rational charges for exact arithmetic by the size of the result, which an
// exponent makes larger than the literal.
func (e *evaluation) rational(v value) *big.Rat {
	if !e.spend(32) {
		return new(big.Rat)
	}
	number := v.rational()
	e.spend(len(v) + arithmeticSteps(number))
	return number
}

func arithmeticSteps(number *big.Rat) int {
	words := (number.Num().BitLen() + number.Denom().BitLen()) / 64
	return words * (8 + words/4)
}

func (e *evaluation) checkNumber(n *node, v value) bool {
	if n.bounds != nil {
		e.spend(len(v))
		double, _ := strconv.ParseFloat(string(v), 64) // an infinity still compares
		for _, b := range n.bounds {
			if side := e.compare(v, double, b); side != b.side && (side != 0 || !b.inclusive) {
				return e.fail(b.keyword, func() (string, string) {
					return fmt.Sprintf("must be %s %s, found %s", b.phrase, decimal(b.limit), e.show(v)), ""
				})
			}
		}
	}
	if n.multipleOf != nil && e.spend(arithmeticSteps(n.multipleOf)) && !new(big.Rat).Quo(e.rational(v), n.multipleOf).IsInt() {
		return e.fail("multipleOf", func() (string, string) {
			return fmt.Sprintf("must be a multiple of %s, found %s", decimal(n.multipleOf), e.show(v)), ""
		})
	}
	return true
}

// compare is exact: rounding keeps order, so only equal doubles need more.
func (e *evaluation) compare(v value, double float64, b bound) int {
	const exactDigits = 15
	if double != b.double || len(v) <= exactDigits && v.plain() && b.limit.IsInt() {
		return cmp.Compare(double, b.double)
	}
	e.spend(arithmeticSteps(b.limit))
	return e.rational(v).Cmp(b.limit)
}

func decimal(number *big.Rat) string {
	digits, _ := number.FloatPrec()
	return clip(number.FloatString(digits))
}

func (e *evaluation) checkString(n *node, v value) bool {
	if n.length.open() && n.pattern == nil {
		return true
	}
	if !e.spend((len(v) + len(e.text)) / bytesPerStep) {
		return false
	}
	text := e.content(v)
	// The size in bytes mostly settles it, without counting characters.
	if !n.length.spans(len(text)/utf8.UTFMax, len(text)) && !e.checkExtent(n.length, utf8.RuneCount(text), "Length", "characters") {
		return false
	}
	return n.pattern == nil || e.match(n.pattern, text) || e.fail("pattern", func() (string, string) {
		fix := ""
		if n.meaning != "" {
			fix = "expected: " + n.meaning
		}
		return e.show(v) + " does not match the pattern " + quote(n.pattern.String()), fix
	})
}

// match charges before it matches, which costs text times pattern at worst.
func (e *evaluation) match(p *pattern, text []byte) bool {
	const sizePerStep = 16
	e.budget -= int64(stepsPerNode+len(text)) * int64(1+p.size/sizePerStep)
	return e.budget >= 0 && p.Match(text)
}

func (x extent) open() bool { return x.least <= 0 && x.most < 0 }

func (x extent) spans(from, to int) bool { return x.least <= from && (x.most < 0 || to <= x.most) }

func (e *evaluation) checkExtent(x extent, count int, keyword, unit string) bool {
	side, phrase, limit := "min", "at least", x.least
	if count >= x.least {
		if x.most < 0 || count <= x.most {
			return true
		}
		side, phrase, limit = "max", "at most", x.most
	}
	return e.fail(side+keyword, func() (string, string) {
		return fmt.Sprintf("the number of %s must be %s %d, found %d", unit, phrase, limit, count), ""
	})
}
