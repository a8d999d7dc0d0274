package project

import (
	"fmt"
	"math/big"
	"regexp"
	"strings"
	"sync"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/spanseal/spanseal/host/internal/hint"
)

// scalar is a string, number or boolean as it was written.
type scalar struct {
	text  string
	given bool
}

func (s *scalar) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	token, err := decoder.ReadToken()
	if err == nil {
		*s = scalar{token.String(), true}
	}
	return err
}

// units are the ways to write one sort of quantity.
type units struct {
	factors  map[string]int64
	examples string
}

var (
	countUnits = units{map[string]int64{"": 1}, "5000000, 5_000_000 or 5e6"}
	sizeUnits  = units{map[string]int64{
		"": 1, "b": 1, "kb": 1e3, "mb": 1e6, "gb": 1e9, "tb": 1e12,
		"kib": 1 << 10, "mib": 1 << 20, "gib": 1 << 30, "tib": 1 << 40,
	}, "65536, 500kB or 64MiB"}

	quantityPattern = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^([0-9][0-9_]{0,30}(?:\.[0-9]{1,20})?(?:e\+?[0-9]{1,2})?) ?([a-z]*)$`)
	})
)

// maxQuantity is the most that every JSON reader takes exactly from a run.
const maxQuantity = 1<<53 - 1

// ParseCount reads a whole number such as 5_000_000 or 5e6.
func ParseCount(text string) (uint64, error) { return countUnits.parse(text) }

// ParseSize reads a number of bytes such as 500kB or 64MiB.
func ParseSize(text string) (uint64, error) { return sizeUnits.parse(text) }

func (in units) parse(text string) (uint64, error) {
	amount, ok := new(big.Rat), false
	if parts := quantityPattern().FindStringSubmatch(strings.ToLower(text)); parts != nil && in.factors[parts[2]] != 0 {
		amount.SetString(strings.ReplaceAll(parts[1], "_", ""))
		ok = amount.Mul(amount, big.NewRat(in.factors[parts[2]], 1)).IsInt() || parts[2] != ""
	}
	switch whole := new(big.Int).Quo(amount.Num(), amount.Denom()); {
	case !ok:
		return 0, hint.Wrap(fmt.Errorf("%.80q is not a whole amount", text), "write it as in %s", in.examples)
	case whole.Cmp(big.NewInt(maxQuantity)) > 0:
		return 0, hint.Wrap(fmt.Errorf("%s is too large", text), "the most is %d", int64(maxQuantity))
	default:
		return whole.Uint64(), nil
	}
}

// quantity sets target, if the value was given and is sound.
func (r *reading) quantity(at jsontext.Pointer, value scalar, in units, target *uint64) {
	if !value.given {
		return
	}
	amount, err := in.parse(value.text)
	r.refuse(at, err)
	if err == nil {
		*target = amount
	}
}
