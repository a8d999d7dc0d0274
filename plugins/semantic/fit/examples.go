package main

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"strings"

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
)

const selqa, tuning, heldOut = "selqa", "xquad, tuning half", "xquad, held-out half"

var languages = []string{"en", "de", "ru", "zh", "ar"}

// noticeWeight is how much a notice counts beside a policy, which is more like what people ask.
const noticeWeight = 0.3

// example is one question, asked of one corpus.
type example struct {
	set, language string
	weight        float64
	wordstest.Problem
	wordstest.Asking
	// study is nil if the question is left to words.
	study *reason.Study
}

// gatherer keeps its first error, and does nothing after it.
type gatherer struct {
	data     string
	models   *models
	examples []example
	err      error
}

// addOwnWords asks the questions of the notices, and of some corpora of policies.
func (g *gatherer) addOwnWords(corpora []string) {
	g.addNotices("plugins/lexical/fit/notices", notices, noticeWeight)
	g.addNotices("plugins/semantic/fit/paraphrases", paraphrases, 1)
	for _, name := range corpora {
		g.addPolicies(name)
	}
}

func (g *gatherer) addPolicies(name string) {
	documents, err := wordstest.ReadFolder(filepath.Join(g.data, "policies", name, "corpus"))
	g.err = cmp.Or(g.err, err)
	corpus := g.index(documents...)
	for _, problem := range g.problems("policies", name) {
		g.add(example{set: name, weight: 1}, corpus, problem)
	}
}

// addSelQA asks every other question.
func (g *gatherer) addSelQA() {
	corpus, problems := g.index(g.documents("selqa")...), g.problems("selqa")
	for i := 0; i < len(problems); i += 2 {
		g.add(example{set: selqa}, corpus, problems[i])
	}
}

// addXQuAD asks the questions in the languages by turns, and only every other one
// of the tuning half.
func (g *gatherer) addXQuAD() {
	for turn, language := range languages {
		corpus, problems, half := g.index(g.documents("xquad", language)...), g.problems("xquad", language), 0
		for i, problem := range problems {
			// The halves change after each article without answers.
			if i > 0 && problems[i-1].Expected.Abstain && !problem.Expected.Abstain {
				half = 1 - half
			}
			if i%len(languages) == turn && (half == 1 || i%2 == 0) {
				g.add(example{set: [...]string{tuning, heldOut}[half], language: language, weight: 1}, corpus, problem)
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

func (g *gatherer) index(documents ...wordstest.Document) (c *corpustest.Corpus) {
	if g.err == nil {
		c, g.err = corpustest.New(g.models.embedder, documents)
	}
	return c
}

func (g *gatherer) add(e example, c *corpustest.Corpus, problem wordstest.Problem) {
	if g.err != nil {
		return
	}
	e.Problem = problem
	e.Asking, g.err = c.Ask(problem.Question)
	e.study = reason.Examine(e.ReasonInput, g.models.Models)
	g.examples = append(g.examples, e)
}

func (e *example) answeredBy(evidence int, span abi.Span) bool {
	return e.answeredAt(abi.Place{Ref: strconv.Itoa(evidence), Span: span})
}

func (e *example) answeredAt(place abi.Place) bool {
	return !e.Expected.Abstain && e.Right(e.Problem, place)
}
