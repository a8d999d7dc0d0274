//go:build !wasm

package abi

import "embed"

// Source holds this package's files, for the copy of the Go kit that a new
// plugin gets. A guest's build leaves it out.
//
//go:embed *.go
var Source embed.FS
