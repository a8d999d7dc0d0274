package main

import (
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/plugins/lexical/internal/answer"
	"github.com/spanseal/spanseal/plugins/lexical/internal/sentence"
	"github.com/spanseal/spanseal/plugins/lexical/internal/suite"
)

var languages = []string{"en", "de", "ru", "zh", "ar"}

// The settings in which a question is asked, so that one model serves corpora
// of every size and evidence from anywhere.
const (
	whole     = "whole corpus"
	removed   = "its article removed"
	unnoted   = "without notes"
	joined    = "articles as documents"
	enlarged  = "with SciFact added"
	few       = "five paragraphs"
	lookalike = "five, one alike"
	single    = "one paragraph"
	brief     = "one sentence"
	// In these two the corpus is on the question's subject, but lacks its answer.
	neighbour = "another paragraph"
	nearby    = "rest of its article"
)

var settings = []string{whole, removed, unnoted, joined, enlarged, few, lookalike, single, brief, neighbour, nearby}

// example is one question in one setting.
type example struct {
	language, setting string
	// turn numbers the groups of four articles.
	turn       int
	answerable bool
	candidates []answer.Candidate
	// right and quotes are for each candidate.
	right  []bool
	quotes []string
	// model is the one to judge it by.
	model *answer.Model
}

// pick returns the model's judgement of its best candidate, and the number of
// that, or -1 if it abstains.
func (e example) pick() (answer.Judgement, int) {
	judgements, best := e.model.Judge(e.candidates)
	if best < 0 || !e.model.Admits(judgements[best]) {
		return answer.Judgement{}, -1
	}
	return judgements[best], best
}

// heldOut is true of every other turn.
func (e example) heldOut() bool { return e.turn%2 == 1 }

// gather leaves out the held-out half if it is to stay blind.
func gather(data string, blind bool) ([]example, error) {
	abstracts, err := suite.ReadDocuments(filepath.Join(data, "scifact", "corpus.jsonl"))
	if err != nil {
		return nil, err
	}
	g := gatherer{random: rand.New(rand.NewPCG(1, 1)), blind: blind}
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
	random   *rand.Rand
	blind    bool
	examples []example
	err      error
}

func (g *gatherer) addLanguage(language string, documents, abstracts []suite.Document, problems []suite.Problem) {
	all, larger := g.index(documents), (*suite.Corpus)(nil)
	if language == "en" {
		larger = g.index(slices.Concat(documents, abstracts))
	}
	articles, starts := join(documents)
	long := g.index(articles)
	base := example{language: language, model: &answer.Fitted}
	var current article
	for i, problem := range problems {
		// Every fourth article has no answers, and ends a turn.
		if i > 0 && problems[i-1].Expected.Abstain && !problem.Expected.Abstain {
			base.turn++
		}
		if g.blind && base.heldOut() {
			continue
		}
		g.add(base, whole, all, problem)
		g.add(base, unnoted, all, problem)
		moved := problem
		moved.Expected.DocID = articleOf(problem.Expected.DocID)
		moved.Expected.Span = problem.Expected.Span.Shift(starts[problem.Expected.DocID])
		g.add(base, joined, long, moved)
		if larger != nil {
			g.add(base, enlarged, larger, problem)
		}
		if problem.Expected.Abstain {
			continue
		}
		if name := articleOf(problem.Expected.DocID); name != current.name {
			current = g.article(name, documents)
		}
		g.addVariations(base, current, problem)
	}
}

// join makes one document of each article's paragraphs, and says where in it
// each starts.
func join(paragraphs []suite.Document) (articles []suite.Document, starts map[string]int) {
	starts = map[string]int{}
	for _, p := range paragraphs {
		if len(articles) == 0 || articles[len(articles)-1].ID != articleOf(p.ID) {
			articles = append(articles, suite.Document{ID: articleOf(p.ID)})
		}
		last := &articles[len(articles)-1]
		starts[p.ID] = len(last.Text)
		last.Text += p.Text + "\n\n"
	}
	return articles, starts
}

// article divides a corpus into one article's paragraphs and the others.
type article struct {
	name        string
	own, others []suite.Document
	// without holds the others, and withoutJoined holds them as whole articles.
	without, withoutJoined *suite.Corpus
}

func articleOf(docID string) string {
	name, _, _ := strings.Cut(docID, "#")
	return name
}

func (g *gatherer) article(name string, documents []suite.Document) article {
	a := article{name: name}
	for _, d := range documents {
		if articleOf(d.ID) == name {
			a.own = append(a.own, d)
		} else {
			a.others = append(a.others, d)
		}
	}
	articles, _ := join(a.others)
	a.without, a.withoutJoined = g.index(a.others), g.index(articles)
	return a
}

// addVariations asks a question of small corpora, and of ones without its answer.
func (g *gatherer) addVariations(base example, a article, problem suite.Problem) {
	at := slices.IndexFunc(a.own, func(d suite.Document) bool { return d.ID == problem.Expected.DocID })
	var strangers []suite.Document
	for _, i := range g.random.Perm(len(a.others))[:5] {
		strangers = append(strangers, a.others[i])
	}
	unanswerable := problem
	unanswerable.Expected.Abstain = true
	g.add(base, removed, a.without, unanswerable)
	g.add(base, unnoted, a.without, unanswerable)
	g.add(base, joined, a.withoutJoined, unanswerable)
	g.add(base, lookalike, g.index(g.lookalikes(a, problem.Question, strangers)), unanswerable)
	g.add(base, nearby, g.index(slices.Concat(a.own[:at], a.own[at+1:])), unanswerable)
	g.add(base, neighbour, g.index([]suite.Document{a.own[(at+1)%len(a.own)]}), unanswerable)
	g.add(base, few, g.index(strangers), unanswerable)
	g.add(base, few, g.index(slices.Concat(a.own[at:at+1], strangers[1:])), problem)
	g.add(base, single, g.index(strangers[:1]), unanswerable)
	g.add(base, single, g.index(a.own[at:at+1]), problem)

	stranger, _ := sentenceAt(strangers[0], 0)
	g.add(base, brief, g.index(stranger), unanswerable)
	own, start := sentenceAt(a.own[at], problem.Expected.Span[0])
	problem.Expected.Span = problem.Expected.Span.Shift(-start)
	g.add(base, brief, g.index(own), problem)
}

// lookalikes puts among strangers a paragraph that shares words with a question.
func (g *gatherer) lookalikes(a article, question string, strangers []suite.Document) []suite.Document {
	if g.err != nil {
		return nil
	}
	in, _, err := a.without.Gather(question)
	if g.err = err; len(in.Evidence) == 0 {
		return strangers
	}
	alike := in.Evidence[g.random.IntN(min(len(in.Evidence), 3))]
	return append([]suite.Document{{ID: "alike", Text: alike.Text}}, strangers[1:]...)
}

// sentenceAt cuts a document down to the sentence at a place, and returns where
// that started.
func sentenceAt(d suite.Document, place int) ([]suite.Document, int) {
	spans := sentence.Split(d.Text)
	span := spans[max(0, slices.IndexFunc(spans, func(s abi.Span) bool { return s[1] > place }))]
	return []suite.Document{{ID: d.ID, Text: d.Text[span[0]:span[1]]}}, span[0]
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
