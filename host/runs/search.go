package runs

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/go-json-experiment/json"
	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"

	"github.com/spanseal/spanseal/host/internal/parallel"
	"github.com/spanseal/spanseal/host/internal/verify"
	"github.com/spanseal/spanseal/host/record"
)

// words is what a search needs of a run. Looking through those of 100,000 runs
// takes a few milliseconds, so they have no further index.
type words struct {
	// Text is the question and the answer, folded.
	Text    string   `json:"text"`
	Sources []string `json:"sources"`
}

// maxSearched is how many characters of a question, and of an answer, are searched.
const maxSearched = 4000

func wordsOf(g gist) *words {
	text := fmt.Sprintf("%.*s\n%.*s", maxSearched, g.question, maxSearched, cmp.Or(g.given, g.answer))
	return &words{fold(text), g.sources}
}

// fold drops the case, accents and ligatures that a searcher may type otherwise.
func fold(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Mn, r) {
			return -1
		}
		return r
	}, norm.NFKD.String(cases.Fold().String(text)))
}

// search is the parts of a query that only a run's words can answer.
type search struct {
	terms []term
	cites string
}

// term is a word to find. Since many scripts have no spaces, it may be part of a
// longer one.
type term struct {
	word string
	// id is set if the word could be the start of a run's id.
	id string
}

func newSearch(query Query) search {
	// A shorter word, such as "face" or "2027", would match ids by chance.
	const shortestID = 6
	s := search{cites: query.Cites}
	text := strings.ReplaceAll(fold(query.Text), record.RunIDPrefix, "")
	found := strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsPunct(r) })
	if len(found) == 0 {
		found = strings.Fields(text)
	}
	for _, word := range found {
		t := term{word: word}
		if len(word) >= shortestID && strings.Trim(word, hexDigits) == "" {
			t.id = record.RunIDPrefix + word
		}
		s.terms = append(s.terms, t)
	}
	return s
}

func (s search) wanted() bool { return len(s.terms) > 0 || s.cites != "" }

func (s search) finds(run *run) bool {
	words := run.words.Load()
	if words == nil {
		return false
	}
	for _, t := range s.terms {
		if !strings.Contains(words.Text, t.word) && (t.id == "" || !strings.HasPrefix(run.id, t.id)) {
			return false
		}
	}
	return s.cites == "" || slices.Contains(words.Sources, s.cites)
}

// learner gives runs their words: from the folder's index, or else from the run,
// which then joins the index.
type learner struct {
	// mu lets searches at the same time share the work.
	mu sync.Mutex
	// offset is how much of the index has been read.
	offset int64
}

func (l *Lister) learn(ctx context.Context, askings []*asking) error {
	unknown := func(a *asking) bool { return a.run.words.Load() == nil && a.run.present.Load() }
	if !slices.ContainsFunc(askings, unknown) {
		return nil
	}
	l.learner.mu.Lock()
	defer l.learner.mu.Unlock()
	l.readIndex()
	var mu sync.Mutex
	learnt := map[string][]byte{}
	err := parallel.Each(ctx, slices.Values(askings), func(a *asking) error {
		if !unknown(a) {
			return nil
		}
		g, sound, err := l.read(a)
		if verify.Unavailable(err) {
			return err
		}
		words := wordsOf(g)
		a.run.words.Store(words)
		if !sound {
			return nil // it may be mended, so it is read afresh by the next process
		}
		text, err := json.Marshal(words)
		mu.Lock()
		defer mu.Unlock()
		learnt[a.id] = text
		return err
	})
	if l.store != nil {
		_ = l.store.AddToIndex(learnt) // a folder that is read-only or full is only slower to search
	}
	return err
}

func (l *Lister) readIndex() {
	if l.store == nil {
		return
	}
	l.learner.offset = l.store.ReadIndex(l.learner.offset, func(id string, text []byte) {
		run, found := l.history.find(id), new(words)
		if run != nil && run.present.Load() && run.words.Load() == nil && json.Unmarshal(text, found) == nil {
			run.words.Store(found)
		}
	})
}
