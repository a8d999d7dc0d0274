// Package orders is the handler that the kit's benchmark runs behind either codec.
package orders

//go:generate go run github.com/spanseal/spanseal/sdk/go/codecgen Order Invoice

// Order is the input.
type Order struct {
	Customer string `json:"customer"`
	Lines    []Line `json:"lines"`
}

// Line is one article of an order.
type Line struct {
	SKU      string   `json:"sku"`
	Title    string   `json:"title"`
	Quantity int      `json:"quantity"`
	Price    float64  `json:"price"`
	Taxed    bool     `json:"taxed"`
	Tags     []string `json:"tags"`
}

// Invoice is the output.
type Invoice struct {
	Customer string   `json:"customer"`
	Charges  []Charge `json:"charges"`
	Total    float64  `json:"total"`
}

// Charge is what one line costs.
type Charge struct {
	SKU    string  `json:"sku"`
	Title  string  `json:"title"`
	Amount float64 `json:"amount"`
}

// Bill prices an order.
func Bill(order Order) (Invoice, error) {
	invoice := Invoice{Customer: order.Customer, Charges: make([]Charge, len(order.Lines))}
	for i, line := range order.Lines {
		amount := float64(line.Quantity) * line.Price
		if line.Taxed {
			amount *= 1.2
		}
		invoice.Charges[i] = Charge{line.SKU, line.Title, amount}
		invoice.Total += amount
	}
	return invoice, nil
}

// WarmUp has a library study the types and fill its pools while the module
// initialises. It would otherwise do so in every call, which would flatter the kit.
func WarmUp(handle func([]byte) ([]byte, error)) {
	if _, err := handle([]byte(`{"customer":"a","lines":[{"quantity":1,"price":1.5,"tags":["a"]}]}`)); err != nil {
		panic(err)
	}
}
