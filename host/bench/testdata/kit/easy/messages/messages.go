// Package messages has the types of package orders, with easyjson's codecs. Like
// the kit's, these cut strings from the input and do not copy them.
package messages

import "github.com/spanseal/spanseal/host/bench/testdata/kit/orders"

//go:generate go run github.com/mailru/easyjson/easyjson -no_std_marshalers messages.go

// Order is laid out as [orders.Order].
//
//easyjson:json
type Order struct {
	Customer string `json:"customer,nocopy"`
	Lines    []struct {
		SKU      string   `json:"sku,nocopy"`
		Title    string   `json:"title,nocopy"`
		Quantity int      `json:"quantity"`
		Price    float64  `json:"price"`
		Taxed    bool     `json:"taxed"`
		Tags     []string `json:"tags,nocopy"`
	} `json:"lines"`
}

// Invoice is the output.
//
//easyjson:json
type Invoice orders.Invoice
