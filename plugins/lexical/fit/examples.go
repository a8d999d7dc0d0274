package main

import (
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/plugins/lexical/internal/answer"
	"github.com/spanseal/spanseal/plugins/lexical/internal/suite"
)

var languages = []string{"en", "de", "ru", "zh", "ar"}

// The settings in which each question is asked, so that one model serves
// corpora of every size and evidence from anywhere.
const (
	whole    = "whole corpus"
	unnoted  = "without notes"
	single   = "one paragraph"
	few      = "five paragraphs"
	enlarged = "with SciFact added"
)

var settings = []string{whole, unnoted, single, few, enlarged}

// example is one question in one setting.
type example struct {
	language, setting   string
	heldOut, answerable bool
	candidates          []answer.Candidate
	// right and quotes are for each candidate.
	right  []bool
	quotes []string
}

func gather(data string) ([]example, error) {
	abstracts, err := suite.ReadDocuments(filepath.Join(data, "scifact", "corpus.jsonl"))
	if err != nil {
		return nil, err
	}
	var g gatherer
	for _, language := range languages {
		documents, err := suite.ReadDocuments(filepath.Join(data, "xquad", language, "corpus.jsonl"))
		if err != nil {
			return nil, err
		}
		problems, err := suite.ReadProblems(filepath.Join(data, "xquad", language, "problems.jsonl"))
		if err != nil {
			return nil, err
		}
		g.addLanguage(language, documents, abstracts, problems)
	}
	return g.examples, g.err
}

// gatherer keeps its first error, and does nothing after it.
type gatherer struct {
	examples []example
	err      error
}

func (g *gatherer) addLanguage(language string, documents, abstracts []suite.Document, problems []suite.Problem) {
	all, larger := g.index(documents), (*suite.Corpus)(nil)
	if language == "en" {
		larger = g.index(slices.Concat(documents, abstracts))
	}
	random := rand.New(rand.NewPCG(1, 1))
	base := example{language: language}
	for i, problem := range problems {
		// Every fourth article has no answers. The halves take turns by fours.
		if i > 0 && problems[i-1].Expected.Abstain && !problem.Expected.Abstain {
			base.heldOut = !base.heldOut
		}
		g.add(base, whole, all, problem)
		g.add(base, unnoted, all, problem)
		if larger != nil {
			g.add(base, enlarged, larger, problem)
		}

		article, _, _ := strings.Cut(problem.Expected.DocID, "#")
		var own, others []suite.Document
		for _, d := range random.Perm(len(documents)) {
			if documents[d].ID == problem.Expected.DocID {
				own = append(own, documents[d])
			} else if !strings.HasPrefix(documents[d].ID, article+"#") {
				others = append(others, documents[d])
			}
		}
		if own != nil {
			g.add(base, single, g.index(own), problem)
			g.add(base, few, g.index(append(own, others[:4]...)), problem)
		}
		problem.Expected.Abstain = true
		g.add(base, single, g.index(others[:1]), problem)
		g.add(base, few, g.index(others[:5]), problem)
	}
}

func (g *gatherer) index(documents []suite.Document) (corpus *suite.Corpus) {
	if g.err == nil {
		corpus, g.err = suite.NewCorpus(documents, len(documents), abi.Chunking{})
	}
	return corpus
}

func (g *gatherer) add(e example, setting string, corpus *suite.Corpus, problem suite.Problem) {
	if g.err != nil {
		return
	}
	in, starts, err := corpus.Gather(problem.Question)
	if g.err = err; setting == unnoted {
		in.Notes = nil
	}
	e.setting, e.answerable, e.candidates = setting, !problem.Expected.Abstain, answer.Candidates(in)
	for _, c := range e.candidates {
		evidence := in.Evidence[c.Evidence]
		quote := evidence.Text[c.Span[0]:c.Span[1]]
		e.quotes = append(e.quotes, quote)
		e.right = append(e.right, problem.AnsweredBy(evidence.DocID, starts[c.Evidence]+c.Span[0], quote))
	}
	g.examples = append(g.examples, e)
}
