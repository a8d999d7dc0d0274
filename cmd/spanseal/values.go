package main

import (
	"cmp"
	"errors"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/spanseal/spanseal/host/workspace"
)

// byteSize is a flag such as 64MiB.
type byteSize uint64

func (b *byteSize) Set(text string) error {
	size, err := workspace.ParseSize(text)
	*b = byteSize(size)
	return err
}

func (b *byteSize) String() string { return strconv.FormatUint(uint64(*b), 10) }
func (*byteSize) Type() string     { return "size" }

// fuelAmount is a flag such as 5e9.
type fuelAmount uint64

func (f *fuelAmount) Set(text string) error {
	amount, err := workspace.ParseCount(text)
	*f = fuelAmount(amount)
	return err
}

func (f *fuelAmount) String() string { return strconv.FormatUint(uint64(*f), 10) }
func (*fuelAmount) Type() string     { return "fuel" }

// positive is a flag that is a whole number above zero.
type positive int

func (p *positive) Set(text string) error {
	n, err := strconv.Atoi(text)
	*p = positive(n)
	if err != nil || n < 1 {
		return errors.New("it must be a whole number above zero")
	}
	return nil
}

func (p *positive) String() string { return strconv.Itoa(int(*p)) }
func (*positive) Type() string     { return "number" }

// rate is a flag such as 300/m. A bare number is a second's.
type rate struct {
	text     string
	interval time.Duration
}

func (r *rate) Set(text string) error {
	number, unit, _ := strings.Cut(text, "/")
	period := map[string]time.Duration{"s": time.Second, "m": time.Minute, "min": time.Minute, "h": time.Hour}[cmp.Or(unit, "s")]
	n, err := strconv.ParseFloat(number, 64)
	interval := math.Ceil(float64(period) / n)
	if valid := err == nil && 0 < interval && interval < math.MaxInt64; !valid {
		return errors.New("it must be a number above zero and a unit, such as 5/s, 300/m or 1000/h")
	}
	r.text, r.interval = text, time.Duration(interval)
	return nil
}

func (r *rate) String() string { return r.text }
func (*rate) Type() string     { return "rate" }

// labels is a flag such as ticket=HR-1042, which may repeat.
type labels map[string]string

func (l *labels) Set(text string) error {
	name, value, found := strings.Cut(text, "=")
	if !found {
		return errors.New("it must be NAME=VALUE")
	}
	if _, repeated := (*l)[name]; repeated {
		return errors.New("that name has a value already")
	}
	if *l == nil {
		*l = labels{}
	}
	(*l)[name] = value
	return nil
}

func (*labels) String() string { return "" }
func (*labels) Type() string   { return "label" }

// oneCorpus refuses a second value, which would silently replace the first.
type oneCorpus string

func (c *oneCorpus) Set(text string) error {
	if *c != "" && string(*c) != text {
		return errors.New("a run has one corpus; name a folder that holds both, and narrow it with --include")
	}
	*c = oneCorpus(text)
	return nil
}

func (c *oneCorpus) String() string { return string(*c) }
func (*oneCorpus) Type() string     { return "string" }
