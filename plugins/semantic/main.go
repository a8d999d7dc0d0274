// Command semantic is the plugin that understands questions and claims with
// small neural encoders, which give the same bits on every machine.
package main

import "github.com/spanseal/spanseal/sdk/go/guest"

//go:wasmexport pack
func pack() int32 { return guest.JSON(packModel) }

func main() {}
