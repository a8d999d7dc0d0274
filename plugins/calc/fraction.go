package main

import (
	"errors"
	"math/big"
)

// big.Rat reduces each result by a greatest common divisor, which for long
// numbers would spend a call's whole fuel. These operations cancel factors
// first, so that one long operand costs little, and refuse two.
const (
	// maxBits bounds either side of a fraction, with room for interest
	// compounded daily over decades.
	maxBits = 1 << 18
	// maxLesserBits bounds the shorter of two operands.
	maxLesserBits = 1 << 15
)

var errDivisionByZero = errors.New("division by zero")

func (n number) bits() int { return max(n.Num().BitLen(), n.Denom().BitLen()) }

// lowestTerms returns the fraction of two numbers that share no factor.
func lowestTerms(top, bottom *big.Int) number {
	z := new(big.Rat).SetInt(top)
	if bottom.Sign() < 0 {
		z.Neg(z)
	}
	z.Denom().Abs(bottom)
	return number{Rat: z}
}

// cancel returns a and b divided by their greatest common divisor, and that.
func cancel(a, b *big.Int) (_, _, divisor *big.Int) {
	divisor = new(big.Int).GCD(nil, nil, a, b)
	return new(big.Int).Quo(a, divisor), new(big.Int).Quo(b, divisor), divisor
}

func add(x, y number) number {
	xRest, yRest, shared := cancel(x.Denom(), y.Denom())
	top := new(big.Int).Mul(x.Num(), yRest)
	top, shared, _ = cancel(top.Add(top, new(big.Int).Mul(y.Num(), xRest)), shared)
	return lowestTerms(top, shared.Mul(shared, xRest.Mul(xRest, yRest)))
}

func multiply(x, y number) number {
	xTop, yBottom, _ := cancel(x.Num(), y.Denom())
	yTop, xBottom, _ := cancel(y.Num(), x.Denom())
	return lowestTerms(xTop.Mul(xTop, yTop), xBottom.Mul(xBottom, yBottom))
}

func arithmetic(operator string, x, y number) (value, error) {
	if min(x.bits(), y.bits()) > maxLesserBits {
		return nil, errTooLarge
	}
	var z number
	switch operator {
	case "+":
		z = add(x, y)
	case "-":
		z = add(x, number{Rat: new(big.Rat).Neg(y.Rat)})
	case "*":
		z = multiply(x, y)
	case "/":
		if y.Sign() == 0 {
			return nil, errDivisionByZero
		}
		z = multiply(x, lowestTerms(y.Denom(), y.Num()))
	case "^":
		return raise(x, y)
	}
	if z.bits() > maxBits {
		return nil, errTooLarge
	}
	return z, nil
}

func raise(base, exponent number) (value, error) {
	n, err := count(exponent)
	if err != nil {
		return nil, err
	}
	times := big.NewInt(int64(max(n, -n)))
	if int64(base.bits())*times.Int64() > maxBits {
		return nil, errTooLarge
	}
	top, bottom := new(big.Int).Exp(base.Num(), times, nil), new(big.Int).Exp(base.Denom(), times, nil)
	if n < 0 {
		top, bottom = bottom, top
	}
	if bottom.Sign() == 0 {
		return nil, errDivisionByZero
	}
	return lowestTerms(top, bottom), nil
}
