package execute

import (
	"fmt"
	"sync"

	"github.com/go-json-experiment/json"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/internal/rules"
	"github.com/spanseal/spanseal/host/internal/store"
	"github.com/spanseal/spanseal/host/record"
)

// entry is one line of a journal: an effect of a module's call, or the result
// of a call outside the sandbox. All else follows from those and the setup.
type entry struct {
	// Setup and Asking are on the first entry.
	Setup  *rules.Setup `json:"setup,omitzero"`
	Asking Asking       `json:"asking,omitzero"`
	// Call has its id, and either one effect or its result.
	Call record.Call `json:"call"`
	// Effect is that effect's place in the call. A later entry replaces an
	// earlier one.
	Effect int          `json:"effect,omitzero"`
	Blobs  record.Blobs `json:"blobs,omitempty"`
}

type journal struct {
	runtime *Runtime
	file    *store.Journal
	ready   Ready

	mu               sync.Mutex
	begun, announced bool
}

// announce logs the run, once, before it reaches outside. The journal comes first,
// so that a recovery can end every run that was announced.
func (j *journal) announce() error {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.announced {
		return nil
	}
	if !j.begun {
		if err := j.write(entry{}); err != nil {
			return err
		}
	}
	err := j.runtime.Announce(j.ready)
	j.announced = err == nil
	return err
}

func (j *journal) effect(call string, index int, effect abi.Effect) error {
	blobs := record.Blobs{}
	return j.append(entry{Call: record.Call{ID: call}.WithEffects([]abi.Effect{effect}, blobs), Effect: index, Blobs: blobs})
}

func (j *journal) result(call string, result abi.Result) error {
	blobs := record.Blobs{}
	return j.append(entry{Call: record.Call{ID: call}.WithResult(result, blobs), Blobs: blobs})
}

func (j *journal) append(e entry) error {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.write(e)
}

func (j *journal) write(e entry) error {
	var needs []record.Digest
	if !j.begun {
		e.Setup, e.Asking, needs = &j.ready.Setup, j.ready.Asking, j.ready.Descriptor.Blobs()
		if j.ready.Materials.Corpus != nil {
			needs = append(needs, j.ready.Materials.Corpus.Blobs()...)
		}
	}
	text, err := json.Marshal(e)
	if err == nil {
		err = j.file.Append(text, needs...)
	}
	if err != nil {
		return fmt.Errorf("writing the journal: %w", err)
	}
	j.begun = true
	return nil
}
