package record

import "fmt"

// Divergence says where a replay first departs from a run.
type Divergence struct {
	// Event is the first that differs; zero if the cause lies outside the trace.
	Event  int    `json:"event,omitzero"`
	Reason string `json:"reason"`
	// Differences have the recorded value as Want and the replayed one as Got.
	Differences []Difference `json:"differences,omitempty"`
}

// Difference is one place where two values differ.
type Difference struct {
	// Pointer is an RFC 6901 pointer.
	Pointer string `json:"pointer"`
	// Want and Got are JSON, shortened; empty where there is no value.
	Want string `json:"want"`
	Got  string `json:"got"`
}

func (d Difference) String() string {
	word := func(value string) string {
		if value == "" {
			return "nothing"
		}
		return value
	}
	if d.Pointer == "" {
		return fmt.Sprintf("expected %s, found %s", word(d.Want), word(d.Got))
	}
	return fmt.Sprintf("at %s expected %s, found %s", d.Pointer, word(d.Want), word(d.Got))
}
