// A spanseal tool that measures a text.
package main

//go:generate go run github.com/spanseal/spanseal/sdk/go/codecgen request reply

import (
	"errors"
	"strconv"
	"strings"

	"github.com/spanseal/spanseal/sdk/go/guest"
)

type request struct {
	Text string `json:"text"`
}

type reply struct {
	Words   int `json:"words"`
	Seconds int `json:"seconds"`
}

//go:wasmexport count
func count() int32 { return guest.JSON(measure) }

// The host has held the input and the config to the schemas in plugin.json.
func measure(in request) (reply, error) {
	pace := 240
	if setting, ok := guest.Config("words_per_minute"); ok {
		pace, _ = strconv.Atoi(setting)
	}
	words := len(strings.Fields(in.Text))
	if words == 0 {
		return reply{}, errors.New("the text has no words")
	}
	return reply{Words: words, Seconds: (words*60 + pace - 1) / pace}, nil
}

func main() {}
