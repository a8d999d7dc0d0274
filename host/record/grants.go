package record

import (
	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/internal/effects"
)

// Capabilities names each of the grants, or of the requests for them, in a few words.
func Capabilities(grants abi.Grants) []string { return effects.Names(grants) }
