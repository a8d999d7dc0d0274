package host

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/internal/hint"
	"github.com/spanseal/spanseal/host/internal/rules"
	"github.com/spanseal/spanseal/host/record"
)

// Answer is one that was written elsewhere, such as by a language model.
type Answer struct {
	// Question may be empty.
	Question string `json:"question"`
	// Text is plain or Markdown. A mark such as [2] names a source by its place,
	// from one.
	Text string `json:"answer"`
	// Sources are what it was written from. If they are nil, the corpus is searched.
	Sources Sources `json:"sources"`
}

// Sources are the passages behind an answer. Their ids may be empty or repeated.
// In JSON, a source may also be its text alone.
type Sources []Document

// UnmarshalJSONFrom reads an array of documents and strings.
func (s *Sources) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	textAlone := json.UnmarshalFromFunc(func(decoder *jsontext.Decoder, source *Document) error {
		if decoder.PeekKind() != '"' {
			return errors.ErrUnsupported // the default takes over
		}
		return json.UnmarshalDecode(decoder, &source.Text)
	})
	return json.UnmarshalDecode(decoder, (*[]Document)(s), json.WithUnmarshalers(textAlone))
}

// Check validates, rejects or leaves unchecked each sentence of an answer, and
// seals the run. [Result.Verdict] sums them up.
func (h *Host) Check(ctx context.Context, answer Answer, options RunOptions) (*Result, error) {
	runner, err := h.Runner(ctx, options)
	if err != nil {
		return nil, err
	}
	return runner.Check(ctx, answer)
}

// Check is [Host.Check]. An answer's own sources take the place of the runner's corpus.
func (r *Runner) Check(ctx context.Context, answer Answer) (*Result, error) {
	spec, documents, err := answer.Spec()
	if err != nil {
		return nil, err
	}
	runner := *r
	if documents != nil {
		runner.corpora = newCorpora(r.host, r.preset, RunOptions{Documents: documents})
	}
	return runner.Run(ctx, spec)
}

// Spec returns the spec whose run checks the answer, and the documents that it needs.
func (a Answer) Spec() (spec record.Spec, documents []Document, err error) {
	if err := validAnswer(a.Text); err != nil {
		return spec, nil, err
	}
	if strings.TrimSpace(a.Question) == "" {
		a.Question = "Which sentences of this answer do its sources support?"
	}
	if spec, err = record.NewSpec(a.Question, nil); err != nil {
		return spec, nil, err
	}
	spec.ID, spec.Answer = "", a.Text
	if a.Sources != nil {
		if spec.Sources, documents, err = a.Sources.named(); err != nil {
			return spec, nil, err
		}
	}
	spec, err = spec.Checked()
	return spec, documents, err
}

func validAnswer(text string) error {
	switch {
	case strings.TrimSpace(text) == "":
		return errors.New("the answer is empty")
	case !utf8.ValidString(text):
		return errors.New("the answer is not valid UTF-8")
	case len(text) > record.MaxAnswerBytes:
		return fmt.Errorf("the answer has %d bytes, over the limit of %d", len(text), record.MaxAnswerBytes)
	}
	return nil
}

// named gives each source an id of its own. One without text keeps its place
// among the ids, since marks count it, but is no document.
func (s Sources) named() (ids []string, documents []Document, err error) {
	const useCorpus = "make them a corpus, which is searched"
	if len(s) > record.MaxSources {
		return nil, nil, hint.Wrap(fmt.Errorf("the answer has %d sources, over the limit of %d", len(s), record.MaxSources), useCorpus)
	}
	size := 0
	for i, source := range s {
		if strings.TrimSpace(source.Text) == "" {
			ids = append(ids, "")
			continue
		}
		// An id's extension says how its text is read.
		if source.ID == "" {
			source.ID = fmt.Sprintf("source-%d.md", i+1)
		}
		for slices.Contains(ids, source.ID) {
			extension := path.Ext(source.ID)
			source.ID = fmt.Sprintf("%s (%d)%s", strings.TrimSuffix(source.ID, extension), i+1, extension)
		}
		ids, documents, size = append(ids, source.ID), append(documents, source), size+len(source.Text)
	}
	switch {
	case size == 0:
		return nil, nil, hint.Wrap(errors.New("no source has any text"), "give each source its text, or leave the sources out to search a corpus")
	case size > rules.MaxSourceBytes:
		return nil, nil, hint.Wrap(fmt.Errorf("the sources have %d bytes, over the limit of %d", size, rules.MaxSourceBytes), useCorpus)
	}
	return ids, documents, nil
}

// ErrNoCiter means that a preset cannot check an answer.
var ErrNoCiter = errors.New("the preset has no citer to find an answer's supports")

// admitCheck refuses a check that could find no supports.
func (r *Runner) admitCheck(spec record.Spec, workflow record.Workflow, corpus corpusSource) error {
	if workflow.Citer == "" {
		return hint.Wrap(ErrNoCiter, "run `spanseal lock` again, or name a citer for preset %q in spanseal.yaml", r.preset.name)
	}
	hasSources := len(spec.Sources) > 0 && corpus.given()
	if !hasSources && len(workflow.Retrievers) == 0 {
		return hint.Wrap(ErrNothingToSearch, "give the answer's sources, or name a folder or a file with RunOptions.Corpus")
	}
	return nil
}

// Conclude is [Conversation.Finish] for an agent that has a final answer. Its
// sentences are checked against all that the agent was given and the corpus, and
// sealed beside its claims. An answer that is empty or too long is refused, and the
// conversation goes on.
func (c *Conversation) Conclude(ctx context.Context, answer string) (*Result, error) {
	if err := validAnswer(answer); err != nil {
		return nil, err
	}
	move, err := json.Marshal(abi.ReasonOutput{Answer: answer})
	if err != nil {
		return nil, err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	_, err = c.play(ctx, move)
	if ended, ok := errors.AsType[*EndedError](err); ok {
		return ended.Result, nil
	}
	return nil, err
}
