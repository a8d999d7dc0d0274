package main

import (
	"errors"
	"math/big"
	"strconv"
	"strings"
	"time"
)

const maxNesting = 100

// parser evaluates an expression as it reads it. From loosest to tightest:
// a comparison, + and -, * and /, a sign, ^, %.
type parser struct {
	text    string
	at      int
	nesting int
}

func evaluate(expression string) (value, error) {
	p := parser{text: expression}
	v, err := p.comparison()
	p.skipSpace()
	if err == nil && p.at < len(p.text) {
		return nil, p.expected("an operator (write numbers without separators or units)")
	}
	return v, err
}

func (p *parser) expected(what string) error {
	return errors.New("expected " + what + " at byte " + strconv.Itoa(p.at))
}

func (p *parser) skipSpace() {
	p.at = len(p.text) - len(strings.TrimLeft(p.text[p.at:], " \t\r\n"))
}

// take reads the first of the tokens that comes next, if any does.
func (p *parser) take(tokens ...string) string {
	p.skipSpace()
	for _, token := range tokens {
		if strings.HasPrefix(p.text[p.at:], token) {
			p.at += len(token)
			return token
		}
	}
	return ""
}

// takeAll reads as many bytes as are in the set.
func (p *parser) takeAll(set string) string {
	start := p.at
	p.at = len(p.text) - len(strings.TrimLeft(p.text[start:], set))
	return p.text[start:p.at]
}

// chain reads operands that are joined, from the left, by the operators.
func (p *parser) chain(operand func() (value, error), operators ...string) (value, error) {
	left, err := operand()
	for err == nil {
		operator := p.take(operators...)
		if operator == "" {
			break
		}
		var right value
		if right, err = operand(); err == nil {
			left, err = apply(operator, left, right)
		}
	}
	return left, err
}

func (p *parser) comparison() (value, error) {
	return p.chain(p.sum, "<=", ">=", "==", "!=", "<", ">", "=")
}
func (p *parser) sum() (value, error)     { return p.chain(p.product, "+", "-") }
func (p *parser) product() (value, error) { return p.chain(p.signed, "*", "/") }

func (p *parser) signed() (value, error) {
	p.nesting++
	if p.nesting > maxNesting {
		return nil, errors.New("the expression nests more than " + strconv.Itoa(maxNesting) + " deep")
	}
	defer func() { p.nesting-- }()
	sign := p.take("-", "+")
	if sign == "" {
		return p.power()
	}
	v, err := p.signed()
	if err != nil {
		return nil, err
	}
	return apply(sign, whole(0), v)
}

func (p *parser) power() (value, error) {
	base, err := p.operand()
	if err == nil && p.take("%") != "" {
		// Otherwise 7 % -2, meant as a remainder, would be 0.07 - 2.
		if p.text[p.at-2] == ' ' {
			return nil, errors.New("% means per cent, and follows its number with no space; there is no remainder operator")
		}
		base, err = apply("/", base, whole(100))
	}
	if err != nil || p.take("^", "**") == "" {
		return base, err
	}
	exponent, err := p.signed()
	if err != nil {
		return nil, err
	}
	return apply("^", base, exponent)
}

const digits = "0123456789"

func (p *parser) operand() (value, error) {
	if p.take("(") != "" {
		v, err := p.comparison()
		if err == nil && p.take(")") == "" {
			return nil, p.expected(")")
		}
		return v, err
	}
	if name := p.takeAll("abcdefghijklmnopqrstuvwxyz_"); name != "" {
		return p.call(name)
	}
	start := p.at
	if len(p.takeAll(digits)) == 4 && looksLikeDate(p.text[start:]) {
		p.at = start + len(time.DateOnly)
		day, err := time.Parse(time.DateOnly, p.text[start:p.at])
		if err != nil {
			return nil, errors.New(p.text[start:p.at] + " is not a date; to subtract, put spaces around the minus signs")
		}
		return dateOf(day)
	}
	if p.takeAll(".") != "" {
		p.takeAll(digits)
	}
	if p.at-start > maxDigits {
		return nil, errTooLarge
	}
	n, ok := new(big.Rat).SetString(p.text[start:p.at])
	if !ok {
		p.at = start
		return nil, p.expected("a number, a date, a function or (")
	}
	return number{Rat: n}, nil
}

// looksLikeDate reports whether text starts with the shape 0000-00-00.
func looksLikeDate(text string) bool {
	rest := strings.TrimLeft(text, digits+"-")
	parts := strings.SplitN(text[:min(len(text)-len(rest), len(time.DateOnly)+1)], "-", 4)
	return len(parts) >= 3 && len(parts[1]) == 2 && len(parts[2]) == 2
}

func (p *parser) call(name string) (value, error) {
	if p.take("(") == "" {
		return nil, p.expected("( after " + name)
	}
	var arguments []value
	for {
		argument, err := p.comparison()
		if err != nil {
			return nil, err
		}
		arguments = append(arguments, argument)
		switch p.take(",", ")") {
		case ")":
			return call(name, arguments)
		case "":
			return nil, p.expected(", or )")
		}
		// Otherwise sum(1,250, 300) would be 551.
		if rest := p.text[p.at:]; strings.IndexByte(digits, p.text[p.at-2]) >= 0 && len(rest)-len(strings.TrimLeft(rest, digits)) == 3 {
			return nil, p.expected("a space after the comma (write numbers without separators)")
		}
	}
}
