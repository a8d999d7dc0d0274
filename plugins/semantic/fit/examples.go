package main

import (
	"cmp"
	"errors"
	"log"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/plugins/lexical/words/wordstest"
	"github.com/spanseal/spanseal/plugins/semantic/internal/corpustest"
	"github.com/spanseal/spanseal/plugins/semantic/internal/reason"
)

// Sets of examples. A fit may leave one out.
var (
	policies    = []string{"contracts", "manual", "security", "staff"}
	notices     = []string{"even notices", "odd notices"}
	paraphrases = []string{"even paraphrases", "odd paraphrases"}
	selqa       = []string{"selqa, even questions", "selqa, odd questions"}
)

const tuning, heldOut = "xquad, tuning half", "xquad, held-out half"

var languages = []string{"en", "de", "ru", "zh", "ar"}

// How much an example counts beside one on a policy, which is more like what people ask.
const noticeWeight, selqaWeight, xquadWeight = 0.3, 0.5, 1

// example is one question, asked of one corpus.
type example struct {
	set, language string
	weight        float64
	wordstest.Problem
	wordstest.Asking
	// study is nil if the question is left to words. unread is the same without a reader.
	study, unread *reason.Study
}

// gatherer keeps its first error, and does nothing after it.
type gatherer struct {
	data string
	// every is n, if one in every n of SelQA's and XQuAD's questions is asked.
	every    int
	models   *models
	examples []example
	saved    time.Time
	err      error
}

// addEnglish asks the questions of the notices, the policies and SelQA.
func (g *gatherer) addEnglish() {
	g.addNotices("plugins/lexical/fit/notices", notices, noticeWeight)
	g.addNotices("plugins/semantic/fit/paraphrases", paraphrases, 1)
	for _, name := range policies {
		g.addPolicies(name)
	}
	g.addSelQA()
}

func (g *gatherer) addPolicies(name string) {
	documents, err := wordstest.ReadFolder(filepath.Join(g.data, "policies", name, "corpus"))
	g.err = cmp.Or(g.err, err)
	corpus := g.index(documents...)
	for _, problem := range g.problems("policies", name) {
		g.add(example{set: name, weight: 1}, corpus, problem)
	}
}

func (g *gatherer) addSelQA() {
	corpus, problems := g.index(g.documents("selqa")...), g.problems("selqa")
	for i := 0; i < len(problems); i += g.every {
		g.add(example{set: selqa[i/g.every%2], weight: selqaWeight}, corpus, problems[i])
	}
}

// addXQuAD asks each question in one of the languages, in turn.
func (g *gatherer) addXQuAD() {
	for turn, language := range languages {
		corpus, problems, half := g.index(g.documents("xquad", language)...), g.problems("xquad", language), 0
		for i, problem := range problems {
			// The halves change after each article without answers.
			if i > 0 && problems[i-1].Expected.Abstain && !problem.Expected.Abstain {
				half = 1 - half
			}
			if i%g.every == 0 && i/g.every%len(languages) == turn {
				g.add(example{set: [...]string{tuning, heldOut}[half], language: language, weight: xquadWeight}, corpus, problem)
			}
		}
	}
}

// addNotices asks the questions on each short document of a folder of that alone.
func (g *gatherer) addNotices(folder string, sets []string, weight float64) {
	names, _ := filepath.Glob(filepath.Join(folder, "*.txt"))
	if names == nil {
		g.err = cmp.Or(g.err, errors.New(folder+" has no notices; run the fit from the root of the source"))
	}
	for i, name := range names {
		file, err := os.ReadFile(name)
		g.err = cmp.Or(g.err, err)
		text, questions, _ := strings.Cut(string(file), "?????\n")
		corpus := g.index(wordstest.Markdown(filepath.Base(name), text))
		for line := range strings.Lines(questions) {
			question, want, _ := strings.Cut(strings.TrimSpace(line), " =>")
			p := wordstest.Problem{Question: question}
			p.Expected.Contains, p.Expected.Abstain = []string{want}, want == ""
			g.add(example{set: sets[i%2], weight: weight}, corpus, p)
		}
	}
}

func (g *gatherer) documents(folder ...string) (documents []wordstest.Document) {
	if g.err == nil {
		documents, g.err = wordstest.ReadDocuments(filepath.Join(g.data, filepath.Join(folder...), "corpus.jsonl"))
	}
	return documents
}

func (g *gatherer) problems(folder ...string) (problems []wordstest.Problem) {
	if g.err == nil {
		problems, g.err = wordstest.ReadProblems(filepath.Join(g.data, filepath.Join(folder...), "problems.jsonl"))
	}
	return problems
}

// index returns nil if the corpus had to be in the cache, and is not.
func (g *gatherer) index(documents ...wordstest.Document) (c *corpustest.Corpus) {
	if g.err == nil {
		g.models.missed = false
		c, g.err = corpustest.New(g.models.embedder, documents)
	}
	if g.models.missed {
		return nil
	}
	return c
}

func (g *gatherer) add(e example, c *corpustest.Corpus, problem wordstest.Problem) {
	if g.err != nil || c == nil {
		return
	}
	g.models.missed = false
	asking, err := c.Ask(problem.Question)
	if g.models.missed {
		return
	}
	e.Problem, e.Asking, g.err = problem, asking, err
	e.study = reason.Examine(e.ReasonInput, g.models.reranker, g.models.reader)
	e.unread = reason.Examine(e.ReasonInput, g.models.reranker, nil)
	if !g.models.missed {
		g.examples = append(g.examples, e)
	}
	if g.err == nil && time.Since(g.saved) > 20*time.Second {
		g.err, g.saved = g.models.save(), time.Now()
		log.Printf("%d questions asked, as far as %s", len(g.examples), e.set)
	}
}

func (e *example) answeredBy(evidence int, span abi.Span) bool {
	return e.answeredAt(abi.Place{Ref: strconv.Itoa(evidence), Span: span})
}

func (e *example) answeredAt(place abi.Place) bool {
	return !e.Expected.Abstain && e.Right(e.Problem, place)
}
