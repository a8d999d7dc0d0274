package audit

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host"
	"github.com/spanseal/spanseal/host/internal/blob"
	"github.com/spanseal/spanseal/host/internal/corpus"
	"github.com/spanseal/spanseal/host/record"
)

func (c *changes) setup(a, b *record.Run) {
	unnamed := func(spec record.Spec) record.Spec {
		if spec.ID == spec.ContentID() {
			spec.ID = ""
		}
		return spec
	}
	c.compare("spec", "", unnamed(a.Spec), unnamed(b.Spec))
	c.compare("seed", "", a.Meta.Seed, b.Meta.Seed)
	c.compare("preset", "", a.Meta.Preset, b.Meta.Preset)
	first, second := a.Meta.Descriptor, b.Meta.Descriptor
	c.compare("workflow", "mode", first.Mode, second.Mode)
	c.compare("workflow", "", first.Workflow, second.Workflow)
	c.compare("budget", "", first.Budget, second.Budget)
	c.compare("profile", "", first.Profile, second.Profile)
}

func (c *changes) plugins(a, b *host.Review) (err error) {
	byName := func(r *host.Review) map[string]record.Plugin {
		plugins := map[string]record.Plugin{}
		for _, plugin := range r.Run.Meta.Descriptor.Plugins {
			plugins[plugin.Name] = plugin
		}
		return plugins
	}
	code := func(p record.Plugin) record.Plugin {
		return record.Plugin{Kind: p.Kind, Version: p.Version, Module: p.Module, Links: p.Links, Description: p.Description}
	}
	pair(c, "plugin", byName(a), byName(b), func(name string, first, second record.Plugin) {
		firstConfig, firstErr := a.Blob(first.Config)
		secondConfig, secondErr := b.Blob(second.Config)
		err = cmp.Or(err, firstErr, secondErr)
		c.compare("module", name, code(first), code(second))
		c.compare("module", name+" files", first.Files, second.Files)
		c.compare("config", name, legible(firstConfig), legible(secondConfig))
		c.compare("config", name+" command", first.Command, second.Command)
		c.compare("grants", name, first.Grants, second.Grants)
		c.compare("limits", name, first.Limits, second.Limits)
	})
	return err
}

func (c *changes) corpus(ctx context.Context, a, b *host.Review) error {
	digestA, digestB := a.Run.Meta.Descriptor.Corpus, b.Run.Meta.Descriptor.Corpus
	c.compare("corpus", "", digestA, digestB)
	c.compare("corpus", "filter", a.Run.Meta.Descriptor.Filter, b.Run.Meta.Descriptor.Filter)
	if digestA == "" || digestB == "" || digestA == digestB {
		return nil
	}
	first, firstErr := corpus.Open(digestA, blob.FromRun(a.Files))
	second, secondErr := corpus.Open(digestB, blob.FromRun(b.Files))
	if err := cmp.Or(firstErr, secondErr); err != nil {
		return err
	}
	c.compare("corpus", "files not read", first.Listing().Unread, second.Listing().Unread)
	if a.Withheld() || b.Withheld() {
		*c = append(*c, Change{Kind: "corpus", Subject: "which documents is unknown: " + host.ErrWithheld.Error(), How: "changed"})
		return nil
	}
	documents, err := first.ChangesTo(ctx, second)
	note := func(how string, ids []string) {
		for _, id := range ids {
			*c = append(*c, Change{Kind: "document", Subject: id, How: how})
		}
	}
	note("changed", documents.Changed)
	note("added", documents.Added)
	note("removed", documents.Removed)
	return err
}

// exchange is something that a run asked of the outside, and what came back.
type exchange struct {
	question
	answer record.Message
}

type question struct {
	kind, subject string
	content       record.Digest
}

// outside notes where the same question to the outside had another answer. A
// question that only one run asked follows from some other cause.
func (c *changes) outside(a, b *host.Review) error {
	answers := map[question][]record.Message{}
	for _, had := range exchanges(b.Run) {
		answers[had.question] = append(answers[had.question], had.answer)
	}
	for _, had := range exchanges(a.Run) {
		if len(answers[had.question]) == 0 {
			continue
		}
		first, firstErr := legibleMessage(a, had.answer)
		second, secondErr := legibleMessage(b, answers[had.question][0])
		if err := cmp.Or(firstErr, secondErr); err != nil {
			return err
		}
		answers[had.question] = answers[had.question][1:]
		c.compare(had.kind, had.subject, first, second)
	}
	return nil
}

func exchanges(run *record.Run) (all []exchange) {
	for call := range run.Trace.Calls() {
		if !run.Meta.Descriptor.Sandboxed(call.Function) {
			asked := question{"outside_result", string(call.Function), call.Input.SHA256}
			all = append(all, exchange{asked, record.Message{Body: call.Output, Fault: call.Fault}})
		}
		for _, effect := range call.Effects {
			var request struct {
				URL string `json:"url"`
			}
			_ = json.Unmarshal(effect.Request.Head, &request) // only HTTP has one
			subject := fmt.Sprintf("%s from %s", call.Function, cmp.Or(request.URL, "its "+string(effect.Kind)))
			content := record.Sum(append([]byte(effect.Request.Body.SHA256), effect.Request.Head...))
			all = append(all, exchange{question{"reply", subject, content}, effect.Reply})
		}
	}
	return all
}

func legibleMessage(r *host.Review, message record.Message) (any, error) {
	body, err := r.Payload(message.Body)
	return struct {
		Head  abi.JSON      `json:"head,omitzero"`
		Body  any           `json:"body"`
		Sum   record.Digest `json:"body_sha256"`
		Fault *abi.Fault    `json:"fault,omitzero"`
	}{message.Head, legible(body), message.Body.SHA256, message.Fault}, err
}

// legible returns bytes as JSON if they are, so that a difference has a place.
func legible(data []byte) any {
	if jsontext.Value(data).IsValid() {
		return jsontext.Value(data)
	}
	return strings.ToValidUTF8(string(data), "\ufffd")
}
