// Command rates is a tool that looks up an exchange rate. It shows HTTP, config
// and a secret that the plugin never sees.
package main

//go:generate go run github.com/spanseal/spanseal/sdk/go/codecgen pair quote

import (
	"errors"
	"strconv"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/sdk/go/codec"
	"github.com/spanseal/spanseal/sdk/go/guest"
)

type pair struct {
	From string `json:"from"`
	To   string `json:"to"`
}

// quote does not repeat the pair: what a caller put in is no evidence.
type quote struct {
	// Rate keeps its digits, so a claim can cite 1.0850 as the service wrote it.
	Rate codec.Number `json:"rate"`
	Date string       `json:"date"`
}

//go:wasmexport latest
func latest() int32 { return guest.JSON(lookUp) }

func lookUp(in pair) (out quote, err error) {
	service, ok := guest.Config("url")
	if !ok {
		service = "https://rates.example.com"
	}
	// The schema allows only three capitals for a currency, so neither needs escaping.
	response, err := guest.HTTP(guest.Request{
		URL:     service + "/latest?from=" + in.From + "&to=" + in.To,
		Headers: map[string]string{"Authorization": "Bearer " + abi.SecretPlaceholder("rates_key")},
	})
	if err != nil {
		return out, err
	}
	if response.Status != 200 {
		return out, errors.New("the service answered with status " + strconv.Itoa(response.Status))
	}
	reader := codec.NewReader(string(response.Body))
	out.ReadJSON(reader)
	return out, reader.End()
}

func main() {}
