package main

import (
	"path/filepath"
	"testing"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/plugins/lexical/internal/answer"
	"github.com/spanseal/spanseal/plugins/lexical/internal/suite"
	"github.com/spanseal/spanseal/plugins/needs"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestQuestionsThatTheFitHasNotSeen(t *testing.T) {
	examples := must(gather(needs.Data(t, "")))
	var outcomes []outcome
	for _, set := range policies {
		outcomes = append(outcomes, judge(fit(examples, set), examples, set, whole, "")...)
	}
	if got := count(outcomes); !(got.rightShare() >= 10 && got.precision() >= 70 && got.foundShare() >= 60) {
		t.Errorf("policies: %+v", got)
	}
	if got := count(judge(&answer.Fitted, examples, heldOut, whole, "")); !(got.rightShare() >= 55 && got.precision() >= 90 && got.foundShare() >= 88) {
		t.Errorf("XQuAD: %+v", got)
	}
}

func TestSciFact(t *testing.T) {
	data := needs.Data(t, "")
	documents := must(suite.ReadDocuments(filepath.Join(data, "scifact", "corpus.jsonl")))
	corpus := must(suite.NewCorpus(documents, 2000, abi.Chunking{}))
	ndcg, _, err := corpus.Retrieval(must(suite.ReadQueries(filepath.Join(data, "scifact"), "test")), nil)
	if t.Logf("nDCG@10 %.4f", ndcg); err != nil || ndcg < 0.69 {
		t.Error("too low, or", err)
	}

	offTopic, answered := must(suite.ReadProblems(filepath.Join(data, "xquad", "en", "problems.jsonl"))), 0
	for _, problem := range offTopic {
		if answer.Fitted.Reason(must(corpus.Ask(problem.Question)).ReasonInput).Claims != nil {
			answered++
		}
	}
	if t.Logf("answered %d of %d questions on other subjects", answered, len(offTopic)); answered > len(offTopic)/50 {
		t.Fail()
	}
}
