package model

import (
	"errors"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/spanseal/spanseal/sdk/go/codec"
)

//go:generate go run ../../../../sdk/go/codecgen config tensorEntry

// config is what is read of a config.json.
type config struct {
	Type         string            `json:"model_type"`
	Activation   string            `json:"hidden_act"`
	PositionKind string            `json:"position_embedding_type"`
	IsDecoder    bool              `json:"is_decoder"`
	Width        int               `json:"hidden_size"`
	Inner        int               `json:"intermediate_size"`
	Heads        int               `json:"num_attention_heads"`
	Layers       int               `json:"num_hidden_layers"`
	Words        int               `json:"vocab_size"`
	Positions    int               `json:"max_position_embeddings"`
	Types        int               `json:"type_vocab_size"`
	PadID        uint16            `json:"pad_token_id"`
	Epsilon      float64           `json:"layer_norm_eps"`
	Labels       map[string]string `json:"id2label"`
}

func readConfig(file []byte) (*config, error) {
	c := &config{Activation: "gelu", PositionKind: "absolute", PadID: 1, Epsilon: 1e-12}
	if err := codec.Unmarshal(file, c); err != nil {
		return nil, errors.New("it is damaged or cut short: " + err.Error())
	}
	switch {
	case c.Type != "bert" && c.Type != "electra" && c.Type != "roberta" && c.Type != "xlm-roberta":
		return nil, onlySupported("model_type", c.Type, "bert, electra, roberta and xlm-roberta are")
	case c.Activation != "gelu":
		return nil, onlySupported("hidden_act", c.Activation, "gelu is")
	case c.PositionKind != "absolute":
		return nil, onlySupported("position_embedding_type", c.PositionKind, "absolute is")
	case c.IsDecoder:
		return nil, errors.New("it is a decoder, and only encoders are supported")
	case c.Epsilon <= 0 || c.Epsilon >= 1:
		return nil, errors.New("layer_norm_eps must be between 0 and 1")
	}
	return c, nil
}

func onlySupported(name, value, supported string) error {
	return errors.New("its " + name + " is " + strconv.Quote(value) + ", and only " + supported + " supported")
}

// firstPosition is the row of a sequence's first token among the positions.
// RoBERTa's count from after its padding token.
func (c *config) firstPosition() int {
	if c.Type == "bert" || c.Type == "electra" {
		return 0
	}
	return int(c.PadID) + 1
}

func (c *config) shape() shape {
	pooling := byTanh
	if c.Type == "electra" {
		pooling = byGELU
	}
	return shape{
		width: c.Width, inner: c.Inner, heads: c.Heads, layers: c.Layers, words: c.Words,
		positions:   min(c.Positions-c.firstPosition(), maxPositions),
		types:       min(c.Types, 2),
		epsilonBits: int(math.Float32bits(float32(c.Epsilon))),
		pooling:     pooling,
	}
}

// relationRows returns the row of the published head for each of [relations].
func (c *config) relationRows() ([]int, error) {
	labels := make([]string, len(relations))
	for row := range labels {
		labels[row] = strings.ToLower(c.Labels[strconv.Itoa(row)])
	}
	rows := make([]int, len(relations))
	for i, relation := range relations {
		rows[i] = slices.Index(labels, relation)
		if rows[i] < 0 {
			return nil, errors.New("a judge needs the labels entailment, neutral and contradiction, and id2label lacks " + relation)
		}
	}
	return rows, nil
}
