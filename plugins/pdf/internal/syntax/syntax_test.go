package syntax

import (
	"fmt"
	"strings"
	"testing"
)

func TestTokens(t *testing.T) {
	s := Scanner{Data: []byte("-.5 +3/A#20b(a(b)\\051\\n\\\r\nc)% remark\n<4 15>[<<>>]Tj")}
	operator, got := string(s.Operator()), []string{}
	for _, token := range s.Operands {
		if token.Kind == Number {
			got = append(got, fmt.Sprint(token.Number))
		} else {
			got = append(got, string(s.Text(token)))
		}
	}
	if got, want := strings.Join(got, "|"), "-0.5|3|A b|a(b))\nc|AP|[|<<|>>|]"; operator != "Tj" || got != want || s.Operator() != nil {
		t.Errorf("got %q before %q", got, operator)
	}
}

// FuzzScanner holds that each token moves the scanner on, and has text within bounds.
func FuzzScanner(f *testing.F) {
	f.Add([]byte("1 0 obj << /A#41 [(x\\() <41>] >> % c\nID x EI"))
	f.Fuzz(func(t *testing.T, data []byte) {
		s := Scanner{Data: data}
		before := 0
		for token := s.Next(); token.Kind != End; token = s.Next() {
			if s.At <= before || s.At > len(data) || len(s.Text(token)) > s.At-before {
				t.Fatalf("a token from %d to %d has the text %q", before, s.At, s.Text(token))
			}
			before = s.At
		}
	})
}
