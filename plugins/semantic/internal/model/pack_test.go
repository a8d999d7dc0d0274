package model_test

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"math"
	"math/rand/v2"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/spanseal/spanseal/plugins/semantic/internal/model"
	"github.com/spanseal/spanseal/sdk/go/guest"
	"github.com/spanseal/spanseal/sdk/go/guesttest"
)

const tinyConfig = `{"model_type": "bert", "hidden_act": "gelu", "hidden_size": 16, "intermediate_size": 24, "num_attention_heads": 2,
	"num_hidden_layers": 1, "vocab_size": 10, "max_position_embeddings": 32, "type_vocab_size": 2}`

// files are a config.json, a tokenizer.json and a model.safetensors.
type files struct{ config, tokenizer, weights string }

// tiny returns a BERT with random weights, and the heads of a reranker and a reader.
func tiny(t testing.TB) files {
	random := rand.New(rand.NewPCG(1, 2))
	index := map[string]any{"__metadata__": map[string]string{"format": "pt"}}
	var data []byte
	add := func(name string, shape ...int) {
		start, count := len(data), 1
		for _, size := range shape {
			count *= size
		}
		for range count {
			data = binary.LittleEndian.AppendUint32(data, math.Float32bits(random.Float32()-0.5))
		}
		index[name] = map[string]any{"dtype": "F32", "shape": shape, "data_offsets": []int{start, len(data)}}
	}
	withBias := func(name string, shape ...int) {
		add(name+".weight", shape...)
		add(name+".bias", shape[0])
	}
	add("bert.embeddings.word_embeddings.weight", 10, 16)
	add("bert.embeddings.position_embeddings.weight", 32, 16)
	add("bert.embeddings.token_type_embeddings.weight", 2, 16)
	const layer = "bert.encoder.layer.0."
	for _, name := range []string{"self.query", "self.key", "self.value", "output.dense"} {
		withBias(layer+"attention."+name, 16, 16)
	}
	withBias(layer+"intermediate.dense", 24, 16)
	withBias(layer+"output.dense", 16, 24)
	withBias("bert.pooler.dense", 16, 16)
	withBias("classifier", 1, 16)
	withBias("qa_outputs", 2, 16)
	for _, name := range []string{"bert.embeddings.", layer + "attention.output.", layer + "output."} {
		withBias(name+"LayerNorm", 16)
	}
	encoded, _ := json.Marshal(index)
	tokenizer, err := os.ReadFile("../tokenizer/testdata/wordpiece.json")
	if err != nil {
		t.Fatal(err)
	}
	weights := slices.Concat(binary.LittleEndian.AppendUint64(nil, uint64(len(encoded))), encoded, data)
	return files{tinyConfig, string(tokenizer), string(weights)}
}

// pack makes a model the host's file for a role.
func (f files) pack(host *guesttest.Host, role model.Role) error {
	blob := func(text string) guest.Blob { return guest.Blob(host.AddBlob([]byte(text))) }
	packed, err := model.Pack(role, model.Published{Config: blob(f.config), Tokenizer: blob(f.tokenizer), Weights: blob(f.weights)})
	if err == nil {
		host.Files[string(role)] = host.Blob(int(packed))
	}
	return err
}

func packTiny(t *testing.T, host *guesttest.Host, role model.Role) []byte {
	t.Helper()
	if err := tiny(t).pack(host, role); err != nil {
		t.Fatal(err)
	}
	return host.Files[string(role)]
}

func open(t *testing.T, role model.Role) *model.Model {
	t.Helper()
	m, err := model.Open(role)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func TestPackingTwiceGivesTheSameBytes(t *testing.T) {
	host := guesttest.New(t)
	if first, second := packTiny(t, host, model.Reranker), packTiny(t, host, model.Reranker); !bytes.Equal(first, second) {
		t.Error("they differ")
	}
}

func TestAResultDoesNotDependOnItsBatch(t *testing.T) {
	host := guesttest.New(t)
	random := rand.New(rand.NewPCG(3, 4))
	texts := make([]string, 900) // more than one batch; some are empty, and some too long
	for i := range texts {
		for range random.IntN(40) {
			texts[i] += []string{"cafés ", "open ", ".", "shut "}[random.IntN(4)]
		}
	}
	for role, run := range map[model.Role]func(*model.Model, []string) any{
		model.Embedder: func(m *model.Model, texts []string) any { return m.Embed(texts) },
		model.Reranker: func(m *model.Model, texts []string) any { return m.Score("open", texts) },
		model.Reader:   func(m *model.Model, texts []string) any { return m.Read("open", texts) },
	} {
		packTiny(t, host, role)
		m := open(t, role)
		together := reflect.ValueOf(run(m, texts))
		for i := 0; i < len(texts); i += 13 {
			if got, want := together.Slice(i, i+1).Interface(), run(m, texts[i:i+1]); !reflect.DeepEqual(got, want) {
				t.Fatalf("the %s gives %v for %q, and alone %v", role, got, texts[i], want)
			}
		}
		if none := reflect.ValueOf(run(m, nil)); none.Len() != 0 {
			t.Errorf("the %s gives %v for no texts", role, none)
		}
	}
}

func TestPackNamesWhatItRefuses(t *testing.T) {
	inConfig := func(old, text string) func(*files) {
		return func(f *files) { f.config = strings.Replace(f.config, old, text, 1) }
	}
	inWeights := func(old, text string) func(*files) {
		return func(f *files) { f.weights = strings.Replace(f.weights, old, text, 1) }
	}
	for want, damage := range map[string]func(*files){
		"config.json: it is damaged or cut short":         func(f *files) { f.config = f.config[:50] },
		`model_type is "deberta"`:                         inConfig("bert", "deberta"),
		`hidden_act is "relu"`:                            inConfig("gelu", "relu"),
		"num_attention_heads must be from 1 to 16":        inConfig(`heads": 2`, `heads": 0`),
		"hidden_size must be a multiple":                  inConfig(`heads": 2`, `heads": 3`),
		"layer.1.attention.self.query.weight is missing":  inConfig(`layers": 1`, `layers": 2`),
		"has the shape [24, 16]":                          inConfig("24", "32"),
		"tokenizer.json: it belongs to another model":     inConfig("10", "9"),
		"tokenizer.json: it is damaged or cut short":      func(f *files) { f.tokenizer = "" },
		"model.safetensors: it is not a safetensors file": func(f *files) { f.weights = "<html>Not found</html>" },
		"model.safetensors: it is cut short: it has 100 ": func(f *files) { f.weights = f.weights[:100] },
		"model.safetensors: it is cut short":              func(f *files) { f.weights = f.weights[:len(f.weights)-1] },
		"a number that is not finite":                     func(f *files) { f.weights = f.weights[:len(f.weights)-2] + "\xFF\xFF" },
		"its index is damaged":                            inWeights(`"dtype":`, `"dtype";`),
		`is of type "F16"`:                                inWeights("F32", "F16"),
		"its size does not fit its shape":                 inWeights("[0,640]", "[0,644]"),
		"classifier.weight is missing":                    inWeights("classifier.weight", "classified.weight"),
	} {
		f := tiny(t)
		damage(&f)
		if err := f.pack(guesttest.New(t), model.Reranker); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
	if err := tiny(t).pack(guesttest.New(t), model.Judge); err == nil || !strings.Contains(err.Error(), "id2label lacks entailment") {
		t.Errorf("as a judge: %v", err)
	}
}

func TestOpenNamesWhatItRefuses(t *testing.T) {
	host := guesttest.New(t)
	if _, err := model.Open(model.Reader); !errors.Is(err, model.ErrAbsent) {
		t.Errorf("without a file: %v", err)
	}
	good := packTiny(t, host, model.Reader)
	for want, file := range map[string][]byte{
		"not a model":            []byte(tiny(t).weights),
		"header is damaged":      slices.Concat(good[:20], make([]byte, len(good)-20)),
		"cut short":              good[:len(good)-1],
		"packed as the embedder": packTiny(t, host, model.Embedder),
	} {
		host.Files["reader"] = file
		if _, err := model.Open(model.Reader); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

// Whatever Pack accepts can be opened and run.
func FuzzPack(f *testing.F) {
	seed := tiny(f)
	f.Add(seed.config, seed.weights)
	f.Add(strings.Replace(seed.config, "bert", "roberta", 1), seed.weights)
	f.Fuzz(func(t *testing.T, config, weights string) {
		if (files{config, seed.tokenizer, weights}).pack(guesttest.New(t), model.Reranker) == nil {
			open(t, model.Reranker).Score("open", []string{strings.Repeat("cafés ", 600)})
		}
	})
}
