package main

import (
	"embed"
	"io/fs"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/plugins/lexical/internal/answer"
	"github.com/spanseal/spanseal/plugins/lexical/internal/suite"
)

var (
	policies  = []string{"contracts", "manual", "security", "staff"}
	languages = []string{"en", "de", "ru", "zh", "ar"}
)

// The sets of examples beside those, which are named after their corpus.
const (
	selqa   = "selqa"
	notices = "notices"
	tuning  = "xquad, tuning half"
	heldOut = "xquad, held-out half"
	// These show the fit tiny corpora, and evidence from other retrievers.
	varied = "varied"
)

// How much an example counts beside one on a policy, which is more like what
// people ask. XQuAD has each question five times.
const selqaWeight, xquadWeight, variedWeight = 0.2, 0.1, 0.25

// example is one question, asked of one corpus.
type example struct {
	set, language string
	// weight is how much it counts in a fit.
	weight float64
	// unnoted is whether the retriever's notes are withheld.
	unnoted bool
	suite.Problem
	suite.Asking
	reading *answer.Reading
	// right says which of the reading's units hold the answer.
	right []bool
}

// gatherer keeps its first error, and does nothing after it.
type gatherer struct {
	data     string
	random   *rand.Rand
	examples []example
	err      error
}

func gather(data string) ([]example, error) {
	g := gatherer{data: data, random: rand.New(rand.NewPCG(1, 1))}
	for _, name := range policies {
		documents, err := suite.ReadFolder(filepath.Join(data, "policies", name, "corpus"))
		if err != nil {
			return nil, err
		}
		g.addAll(example{set: name, weight: 1}, g.index(documents...), g.problems("policies", name))
	}
	g.addAll(example{set: selqa, weight: selqaWeight}, g.index(g.documents(selqa)...), g.problems(selqa))
	for _, language := range languages {
		g.addXQuAD(language)
	}
	g.addNotices()
	return g.examples, g.err
}

func (g *gatherer) addXQuAD(language string) {
	documents, problems := g.documents("xquad", language), g.problems("xquad", language)
	corpus, half := g.index(documents...), 0
	for i, problem := range problems {
		// The halves change after each article without answers.
		if i > 0 && problems[i-1].Expected.Abstain && !problem.Expected.Abstain {
			half = 1 - half
		}
		if half == 1 {
			g.add(example{set: heldOut, language: language}, corpus, problem)
			continue
		}
		g.add(example{set: tuning, language: language, weight: xquadWeight}, corpus, problem)
		if !problem.Expected.Abstain && g.random.IntN(8) == 0 {
			g.addTiny(documents, problem)
		}
	}
}

// addTiny asks a question of its own paragraph alone, and of another. Every
// other time, that is on the same subject.
func (g *gatherer) addTiny(documents []suite.Document, problem suite.Problem) {
	e := example{set: varied, weight: variedWeight}
	own := slices.IndexFunc(documents, func(d suite.Document) bool { return d.ID == problem.Expected.DocID })
	other := (own + 1) % len(documents)
	if g.random.IntN(2) == 0 {
		other = (other + g.random.IntN(len(documents)-1)) % len(documents)
	}
	g.add(e, g.index(documents[own]), problem)
	problem.Expected.Abstain = true
	g.add(e, g.index(documents[other]), problem)
}

//go:embed notices/*.txt
var noticeFiles embed.FS

// addNotices asks the questions on each notice of that alone, and of them all.
func (g *gatherer) addNotices() {
	var documents []suite.Document
	var all []suite.Problem
	names, _ := fs.Glob(noticeFiles, "*/*") // the pattern is well formed
	for _, name := range names {
		file, _ := noticeFiles.ReadFile(name) // it was just listed
		text, questions, _ := strings.Cut(string(file), "?????\n")
		var problems []suite.Problem
		for line := range strings.Lines(questions) {
			question, want, _ := strings.Cut(strings.TrimSpace(line), " =>")
			p := suite.Problem{Question: question}
			p.Expected.Contains, p.Expected.Abstain = []string{want}, want == ""
			problems = append(problems, p)
		}
		document := suite.Markdown(filepath.Base(name), text)
		g.addAll(example{set: notices, weight: 1}, g.index(document), problems)
		// As a tool or another retriever would give it.
		bare := g.index(suite.Document{ID: "bare", Text: text})
		g.addAll(example{set: varied, weight: variedWeight, unnoted: true}, bare, problems)
		documents, all = append(documents, document), append(all, problems...)
	}
	g.addAll(example{set: notices, weight: 1}, g.index(documents...), all)
}

func (g *gatherer) documents(folder ...string) (documents []suite.Document) {
	if g.err == nil {
		documents, g.err = suite.ReadDocuments(filepath.Join(g.data, filepath.Join(folder...), "corpus.jsonl"))
	}
	return documents
}

func (g *gatherer) problems(folder ...string) (problems []suite.Problem) {
	if g.err == nil {
		problems, g.err = suite.ReadProblems(filepath.Join(g.data, filepath.Join(folder...), "problems.jsonl"))
	}
	return problems
}

func (g *gatherer) index(documents ...suite.Document) (corpus *suite.Corpus) {
	if g.err == nil {
		corpus, g.err = suite.NewCorpus(documents, len(documents), abi.Chunking{})
	}
	return corpus
}

func (g *gatherer) addAll(e example, corpus *suite.Corpus, problems []suite.Problem) {
	for _, problem := range problems {
		g.add(e, corpus, problem)
	}
}

func (g *gatherer) add(e example, corpus *suite.Corpus, problem suite.Problem) {
	if g.err != nil {
		return
	}
	e.Problem = problem
	e.Asking, g.err = corpus.Ask(problem.Question)
	if e.unnoted {
		e.Notes = nil
	}
	e.reading = answer.Read(e.ReasonInput)
	for _, u := range e.reading.Units {
		e.right = append(e.right, !u.Silent && e.answeredBy(u.Evidence, u.Span))
	}
	g.examples = append(g.examples, e)
}

func (e *example) answeredBy(evidence int, span abi.Span) bool {
	return e.answeredAt(abi.Place{Ref: strconv.Itoa(evidence), Span: span})
}

func (e *example) answeredAt(place abi.Place) bool {
	return !e.Expected.Abstain && e.Right(e.Problem, place)
}
