// Command experiment serves orders.Bill with go-json-experiment/json.
package main

import (
	"github.com/go-json-experiment/json"

	"github.com/spanseal/spanseal/host/bench/testdata/kit/orders"
	"github.com/spanseal/spanseal/sdk/go/guest"
)

func init() { orders.WarmUp(handle) }

func handle(input []byte) ([]byte, error) {
	var order orders.Order
	if err := json.Unmarshal(input, &order); err != nil {
		return nil, err
	}
	invoice, err := orders.Bill(order)
	if err != nil {
		return nil, err
	}
	return json.Marshal(invoice)
}

//go:wasmexport bill
func bill() int32 { return guest.Bytes(handle) }

func main() {}
