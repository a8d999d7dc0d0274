package main

import (
	"github.com/spanseal/spanseal/plugins/semantic/internal/model"
	"github.com/spanseal/spanseal/sdk/go/guest"
)

//go:generate go run ../../sdk/go/codecgen packInput packOutput

// packInput has the numbers of the blobs with a publisher's files.
type packInput struct {
	Role      string `json:"role"`
	Config    int    `json:"config"`
	Tokenizer int    `json:"tokenizer"`
	Weights   int    `json:"weights"`
}

type packOutput struct {
	Model int `json:"model"`
}

func packModel(in packInput) (packOutput, error) {
	files := model.Published{Config: guest.Blob(in.Config), Tokenizer: guest.Blob(in.Tokenizer), Weights: guest.Blob(in.Weights)}
	packed, err := model.Pack(model.Role(in.Role), files)
	return packOutput{Model: int(packed)}, err
}
