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

// Sets of examples. A fit may leave one out.
var (
	policies = []string{"contracts", "manual", "security", "staff"}
	notices  = []string{"even notices", "odd notices"}
)

const selqa, tuning, heldOut = "selqa", "xquad, tuning half", "xquad, held-out half"

var languages = []string{"en", "de", "ru", "zh", "ar"}

// The settings in which a question is asked, so that one model serves corpora of
// every size and evidence from anywhere.
const (
	whole     = "whole corpus"
	unnoted   = "without notes or outline"
	alone     = "its own document alone"
	neighbour = "one other on its subject"
	stranger  = "one other on another"
)

// How much an example counts beside one on a policy, which is more like what
// people ask. XQuAD has each question five times.
const selqaWeight, xquadWeight, variedWeight = 0.2, 0.1, 0.25

// example is one question, asked of one corpus.
type example struct {
	set, language, setting string
	// weight is how much it counts in a fit.
	weight float64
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
		g.addAll(example{set: name, setting: whole, weight: 1}, g.index(documents...), g.problems("policies", name))
	}
	g.addAll(example{set: selqa, setting: whole, weight: selqaWeight}, g.index(g.documents(selqa)...), g.problems(selqa))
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
		e := example{set: [...]string{tuning, heldOut}[half], language: language, setting: whole, weight: xquadWeight}
		g.add(e, corpus, problem)
		if g.random.IntN(8) == 0 {
			g.addVariations(e, documents, corpus, problem)
		}
	}
}

// addVariations asks a question in the other settings.
func (g *gatherer) addVariations(e example, documents []suite.Document, corpus *suite.Corpus, problem suite.Problem) {
	e.setting = unnoted
	g.add(e, corpus, problem)
	if problem.Expected.Abstain {
		return
	}
	own := slices.IndexFunc(documents, func(d suite.Document) bool { return d.ID == problem.Expected.DocID })
	e.setting, e.weight = alone, variedWeight
	g.add(e, g.index(documents[own]), problem)

	const paragraphs = 5 // of each article
	problem.Expected.Abstain = true
	e.setting, e.weight = neighbour, variedWeight/2
	g.add(e, g.index(documents[own-own%paragraphs+(own+1)%paragraphs]), problem)
	e.setting = stranger
	g.add(e, g.index(documents[(own+len(documents)/2)%len(documents)]), problem)
}

//go:embed notices/*.txt
var noticeFiles embed.FS

// addNotices asks the questions on each notice of that alone, and of them all.
func (g *gatherer) addNotices() {
	var documents []suite.Document
	var halves [2][]suite.Problem
	names, _ := fs.Glob(noticeFiles, "*/*") // the pattern is well formed
	for i, name := range names {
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
		g.addAll(example{set: notices[i%2], setting: alone, weight: 1}, g.index(document), problems)
		g.addAll(example{set: notices[i%2], setting: unnoted, weight: variedWeight}, g.index(suite.Document{ID: "bare", Text: text}), problems)
		documents, halves[i%2] = append(documents, document), append(halves[i%2], problems...)
	}
	for i, problems := range halves {
		g.addAll(example{set: notices[i], setting: whole, weight: 1}, g.index(documents...), problems)
	}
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
	if e.setting == unnoted {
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
