// Command fast serves orders.Bill with the kit.
package main

import (
	"github.com/spanseal/spanseal/host/bench/testdata/kit/orders"
	"github.com/spanseal/spanseal/sdk/go/guest"
)

//go:wasmexport bill
func bill() int32 { return guest.JSON(orders.Bill) }

func main() {}
