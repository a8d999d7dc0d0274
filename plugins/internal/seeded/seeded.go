// Package seeded makes the property tests of whoever imports it repeatable.
package seeded

import (
	"flag"

	_ "pgregory.net/rapid" // defines the flag
)

// -rapid.seed=0 on the command line still explores with a random seed.
func init() { _ = flag.Set("rapid.seed", "1") }
