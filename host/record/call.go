package record

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/spanseal/spanseal/abi"
)

// Call is one call of a plugin's function, with all that it gave.
type Call struct {
	// Blobs are those handed to the call, and Created those that it made.
	Blobs []Digest `json:"blobs,omitempty"`
	// Budget is the fuel that the call was given, and Fuel what it spent.
	Budget   uint64     `json:"budget"`
	Created  []Digest   `json:"created,omitempty"`
	Effects  []Effect   `json:"effects,omitempty"`
	Fault    *abi.Fault `json:"fault,omitzero"`
	Fuel     uint64     `json:"fuel"`
	Function Ref        `json:"function"`
	ID       string     `json:"id"`
	Input    Payload    `json:"input"`
	Logs     []abi.Log  `json:"logs,omitempty"`
	// NeedsClock says that the result depends on a time of day that was virtual.
	NeedsClock bool `json:"needs_clock,omitzero"`
	// Output is absent only from a call that was abandoned.
	Output Payload `json:"output,omitzero"`
}

// Effect is one exchange between a call and the outside.
type Effect struct {
	Kind    abi.EffectKind `json:"kind"`
	Request Message        `json:"request"`
	Reply   Message        `json:"reply"`
}

// Message is one side of an effect.
type Message struct {
	Head  abi.JSON   `json:"head,omitzero"`
	Body  Payload    `json:"body,omitzero"`
	Fault *abi.Fault `json:"fault,omitzero"`
}

// NewCall returns the record of a call that a step is about to make.
func NewCall(step string, function Ref, input Payload, blobs []Digest, budget uint64) Call {
	call := Call{Function: function, Input: input, Blobs: blobs, Budget: budget}
	call.ID = call.ContentID(step)
	return call
}

// ContentID derives the id from what was asked, and in which step. It leaves
// out the result, so that the call's random seed can derive from it.
func (c Call) ContentID(step string) string {
	return contentID("call", &callKey{c.Blobs, c.Function, c.Input.SHA256, step})
}

type callKey struct {
	Blobs    []Digest `json:"blobs"`
	Function Ref      `json:"function"`
	Input    Digest   `json:"input"`
	Step     string   `json:"step"`
}

// WithResult returns the call completed by its result. Large payloads and
// created blobs go into blobs.
func (c Call) WithResult(result abi.Result, blobs Blobs) Call {
	c.Output = blobs.Payload(result.Output)
	c.Fuel, c.Fault, c.Logs, c.NeedsClock = result.Fuel, result.Fault, result.Logs, result.NeedsClock
	c.Created = nil
	for _, data := range result.Blobs {
		c.Created = append(c.Created, blobs.Add(data))
	}
	return c.WithEffects(result.Effects, blobs)
}

// WithEffects returns the call with the effects that it had.
func (c Call) WithEffects(effects []abi.Effect, blobs Blobs) Call {
	c.Effects = nil
	for _, effect := range effects {
		c.Effects = append(c.Effects, Effect{effect.Kind, blobs.message(effect.Request), blobs.message(effect.Reply)})
	}
	return c
}

func (b Blobs) message(message abi.Message) Message {
	recorded := Message{Head: message.Head, Fault: message.Fault}
	if len(message.Body) > 0 {
		recorded.Body = b.Payload(message.Body)
	}
	return recorded
}

// Result is the inverse of [Call.WithResult].
func (c Call) Result(blobs BlobReader) (abi.Result, error) {
	output, err := c.Output.Bytes(blobs, nil)
	if err != nil {
		return abi.Result{}, fmt.Errorf("output: %w", err)
	}
	result := abi.Result{Output: output, Fuel: c.Fuel, Fault: c.Fault, Logs: c.Logs, NeedsClock: c.NeedsClock}
	for _, digest := range c.Created {
		data, err := blobs.ReadBlob(digest)
		if err != nil {
			return abi.Result{}, err
		}
		result.Blobs = append(result.Blobs, data)
	}
	for i, effect := range c.Effects {
		exchange := abi.Effect{Kind: effect.Kind}
		if exchange.Request, err = effect.Request.restore(blobs); err != nil {
			return abi.Result{}, fmt.Errorf("request %d: %w", i, err)
		}
		if exchange.Reply, err = effect.Reply.restore(blobs); err != nil {
			return abi.Result{}, fmt.Errorf("reply %d: %w", i, err)
		}
		result.Effects = append(result.Effects, exchange)
	}
	return result, nil
}

func (m Message) restore(blobs BlobReader) (abi.Message, error) {
	body, err := m.Body.Bytes(blobs, nil)
	return abi.Message{Head: m.Head, Body: body, Fault: m.Fault}, err
}

// Payloads lists the input, the output and the bodies of effects.
func (c Call) Payloads() []Payload {
	payloads := []Payload{c.Input, c.Output}
	for _, effect := range c.Effects {
		payloads = append(payloads, effect.Request.Body, effect.Reply.Body)
	}
	return payloads
}

// StoredBlobs lists the blobs that a run must keep for this call.
func (c Call) StoredBlobs() []Digest {
	blobs := slices.Clone(c.Created)
	for _, payload := range c.Payloads() {
		if payload.Blob != "" {
			blobs = append(blobs, payload.Blob)
		}
	}
	return blobs
}

// Seed returns the call's source of randomness in a run with that seed.
func (c Call) Seed(run uint64) [32]byte {
	return sha256.Sum256(binary.BigEndian.AppendUint64([]byte(c.ID), run))
}

// Footprint returns what the call's payloads, logs and created blobs count
// against the budget of disk. Text in the trace counts with its escapes, which
// can make it six times as long.
func (c Call) Footprint(created Blobs) (size uint64) {
	for _, payload := range c.Payloads() {
		if payload.Blob != "" {
			size += FileFootprint(payload.Size)
		} else {
			size += uint64(payload.Size + escapes(payload.Text))
		}
	}
	for _, digest := range c.Created {
		size += FileFootprint(len(created[digest]))
	}
	for _, log := range c.Logs {
		size += uint64(len(log.Text) + escapes(log.Text))
	}
	return size
}

// FileFootprint returns what a file counts against the budget of disk. Each
// takes a block at least, so the budget also bounds a run's number of files.
func FileFootprint(size int) uint64 { return uint64(max(size, 4096)) }

func escapes(text string) int {
	quoted, _ := jsontext.AppendQuote(nil, text) // recorded text is UTF-8
	return len(quoted) - len(text) - len(`""`)
}
