// Command features uses each part of the kit that has code of its own in WebAssembly.
package main

import (
	"errors"
	"strconv"
	"strings"

	"github.com/spanseal/spanseal/sdk/go/guest"
)

var greeting, _ = guest.Config("greeting")

//go:wasmexport greet
func greet() int32 {
	return guest.Text(func(name string) (string, error) {
		if _, ok := guest.Config("missing"); ok || guest.Var("missing") != nil {
			return "", errors.New("found what was never set")
		}
		guest.SetVar("name", []byte(name))
		guest.Warn("greeting " + name)
		return greeting + string(guest.Var("name")), nil
	})
}

//go:wasmexport refuse
func refuse() int32 {
	return guest.Text(func(why string) (string, error) { return "", errors.New(why) })
}

//go:wasmexport crash
func crash() int32 { return guest.Text(func(in string) (string, error) { return in[:9], nil }) }

//go:wasmexport post
func post() int32 {
	return guest.Text(func(url string) (string, error) {
		response, err := guest.HTTP(guest.Request{Method: "POST", URL: url, Headers: map[string]string{"Asked": "why"}, Body: []byte("a question")})
		return strconv.Itoa(response.Status) + " " + response.Headers["told"] + " " + string(response.Body), err
	})
}

var garbage string

// churn allocates a gigabyte, and keeps none of it.
//
//go:wasmexport churn
func churn() int32 {
	return guest.Text(func(string) (string, error) {
		for range 1 << 10 {
			garbage = strings.Repeat("x", 1<<20)
		}
		return "done", nil
	})
}

func main() {}
