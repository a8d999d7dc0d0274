// Command easy serves orders.Bill with easyjson, set up for speed.
package main

import (
	"unsafe"

	"github.com/mailru/easyjson/jlexer"
	"github.com/mailru/easyjson/jwriter"

	"github.com/spanseal/spanseal/host/bench/testdata/kit/easy/messages"
	"github.com/spanseal/spanseal/host/bench/testdata/kit/orders"
	"github.com/spanseal/spanseal/sdk/go/guest"
)

// output spares the writer its growing, as the kit's own buffer does.
var output [32 << 10]byte

func init() { orders.WarmUp(handle) }

func handle(input []byte) ([]byte, error) {
	var order messages.Order
	reader := jlexer.Lexer{Data: input}
	order.UnmarshalEasyJSON(&reader)
	if err := reader.Error(); err != nil {
		return nil, err
	}
	invoice, err := orders.Bill(*(*orders.Order)(unsafe.Pointer(&order)))
	if err != nil {
		return nil, err
	}
	writer := jwriter.Writer{NoEscapeHTML: true}
	writer.Buffer.Buf = output[:0]
	messages.Invoice(invoice).MarshalEasyJSON(&writer)
	return writer.BuildBytes()
}

//go:wasmexport bill
func bill() int32 { return guest.Bytes(handle) }

func main() {}
