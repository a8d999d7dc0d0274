// Command calc is the plugin that does exact arithmetic on decimals and dates,
// so that a claim can cite the result instead of asserting it.
package main

//go:generate go run ../../sdk/go/codecgen request result

import "github.com/spanseal/spanseal/sdk/go/guest"

type request struct {
	Expression string `json:"expression"`
}

// result does not repeat the expression: the host refuses as evidence any text
// that a caller put in.
type result struct {
	Value       string `json:"value"`
	Unit        string `json:"unit,omitzero"`
	Approximate bool   `json:"approximate,omitzero"`
}

//go:wasmexport calculate
func calculate() int32 {
	return guest.JSON(func(in request) (result, error) {
		v, err := evaluate(in.Expression)
		if err != nil {
			return result{}, err
		}
		return v.result()
	})
}

func main() {}
