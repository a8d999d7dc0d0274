// Package sdk holds the sources of the kits, so that a new plugin can be given
// its own copy and build offline.
package sdk

import "embed"

// Kits has a folder for each language: go, rust, c and ts.
//
//go:embed go/README.md go/codec go/codecgen/*.go go/guest go/guesthttp go/guesttest go/outline go/tensor go/internal/hostcall
//go:embed rust/README.md rust/Cargo.toml rust/src c
//go:embed ts/README.md ts/package.json ts/src ts/build
var Kits embed.FS
