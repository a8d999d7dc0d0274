package grounding

import (
	"strings"
	"testing"

	"github.com/spanseal/spanseal/abi"
)

func TestAgree(t *testing.T) {
	const kept = "Customer records are kept for seven years."
	for _, c := range []struct {
		a, b string
		want bool
	}{
		{kept, "Customer records are retained for 7 years.", true},
		{kept, "We keep customer records for seven years.", true},
		{kept, "The company stores customer records for 7 years.", true},
		{kept, "The retention period for customer records is seven years.", true},
		{"Trips are booked through Navan.", "Book trips through Navan.", true},
		{"Les factures sont conservées pendant 10 ans.", "Les factures se conservent 10 ans.", true},

		{kept, "Customer records are kept for five years.", false},
		{kept, "Customer records are kept for seven months.", false},
		{kept, "Customer records are not kept for seven years.", false},
		{kept, "Customer records are kept for up to seven years.", false},
		{kept, "Customer records may be kept for seven years.", false},
		{kept, "Customer records are kept for seven years if a court asks.", false},
		{kept, "Supplier records are kept for seven years.", false},
		{kept, "We keep supplier records for seven years.", false},
		{kept, "Customer complaints are kept for seven years.", false},
		{kept, "Customers stay for seven years on average.", false},
		{"Trips are booked through Navan.", "Trips are booked through Egencia.", false},
		{"The fire doors in the east wing are red.", "The fire doors in the east wing are blue.", false},
		{"Kayıtlar yedi yıl saklanır.", "Kayıtlar yedi yıl saklanmaz.", false},
	} {
		got := Agree(&abi.Evidence{Text: c.a}, abi.Span{0, len(c.a)}, &abi.Evidence{Text: c.b}, abi.Span{0, len(c.b)})
		if got != c.want {
			t.Errorf("%q and %q: got %v", c.a, c.b, got)
		}
		if said := derive(c.a, c.a, c.b).Inference; strings.Contains(said, "not found to say the same") == c.want {
			t.Errorf("%q and %q: the check says %q", c.a, c.b, said)
		}
	}
}
