package author

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/internal/effects"
	"github.com/spanseal/spanseal/host/internal/project"
	"github.com/spanseal/spanseal/host/internal/yamljson"
)

const recordingsFile = "recordings.json"

// Recording grants real effects to the cases that mock none. Whatever it does
// not grant is denied.
type Recording struct {
	// Hosts are each "host" or "host:port".
	Hosts []string
	// Secrets take their values from SPANSEAL_SECRET_<NAME>, and are not recorded.
	Secrets     []abi.SecretGrant
	Clock, Wait bool
}

func (r *Recording) grants() (abi.Grants, error) {
	grants := abi.Grants{Secrets: r.Secrets, Clock: r.Clock, Wait: r.Wait}
	for _, host := range r.Hosts {
		grant, err := effects.ParseHost(host)
		if err != nil {
			return grants, err
		}
		grants.HTTP = append(grants.HTTP, grant)
	}
	return grants, effects.CheckGrants(grants)
}

// recordings are the effects of each case, by its name.
type recordings map[string][]mock

func readRecordings(dir string) (recordings, error) {
	path, recorded := filepath.Join(dir, recordingsFile), recordings{}
	data, err := os.ReadFile(path)
	if errors.Is(err, os.ErrNotExist) {
		return recorded, nil
	} else if err != nil {
		return nil, err
	}
	return recorded, project.Decode(path, data, "recordings", &recorded)
}

// write keeps the recordings that some case uses.
func (r recordings) write(dir string, cases []testCase) error {
	maps.DeleteFunc(r, func(name string, mocks []mock) bool {
		return len(mocks) == 0 || !slices.ContainsFunc(cases, func(c testCase) bool { return c.Name == name && c.Effects == nil })
	})
	path := filepath.Join(dir, recordingsFile)
	if _, err := os.Stat(path); len(r) == 0 && errors.Is(err, os.ErrNotExist) {
		return nil
	}
	text, err := json.Marshal(r, json.Deterministic(true), jsontext.WithIndent("  "))
	if err != nil {
		return err
	}
	if len(text) >= yamljson.MaxSize {
		return fmt.Errorf("%s would be over the limit of %d MiB; mock the largest replies in their cases", path, yamljson.MaxSize>>20)
	}
	return os.WriteFile(path, append(text, '\n'), 0o666)
}

// unrecordable says why an effect gave no reply that a mock could repeat.
func unrecordable(plugin string, effect abi.Effect) string {
	if fault := effect.Reply.Fault; fault.Code == abi.Denied {
		return fmt.Sprintf("%s was denied (%s); grant it with Recording.Hosts, Recording.Secrets, Recording.Clock or Recording.Wait", mockOf(effect), fault.Detail)
	}
	return effects.Explain(plugin, effect)
}
