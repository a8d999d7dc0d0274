package main

import (
	"github.com/spanseal/spanseal/plugins/semantic/internal/judge"
	"github.com/spanseal/spanseal/sdk/go/guest"
)

//go:wasmexport judge
func judgeClaims() int32 { return guest.Check(judge.Check) }
