package main

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/plugins/lexical/internal/answer"
	"github.com/spanseal/spanseal/plugins/lexical/internal/grounding"
	"github.com/spanseal/spanseal/plugins/lexical/internal/suite"
)

// publicData returns a path under SPANSEAL_TEST_DATA, or else under shared/data
// beside the checkout.
func publicData(t *testing.T, name string) string {
	root := os.Getenv("SPANSEAL_TEST_DATA")
	if root == "" {
		root = filepath.Join("..", "..", "..", "shared", "data")
	}
	path := filepath.Join(root, name)
	if _, err := os.Stat(path); err != nil {
		if os.Getenv("CI") == "true" {
			t.Fatal(err)
		}
		t.Skipf("needs the public data %s (set SPANSEAL_TEST_DATA)", name)
	}
	return path
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func publicCorpus(t *testing.T, folder string) *suite.Corpus {
	documents := must(suite.ReadDocuments(publicData(t, folder+"/corpus.jsonl")))
	return must(suite.NewCorpus(documents, 2000, abi.Chunking{}))
}

// score returns the share of answerable problems that get a right answer, and
// that of the others which get none. Every claim must pass the check.
func score(t *testing.T, corpus *suite.Corpus, problems []suite.Problem) (right, abstained float64) {
	unanswerable := 0.0
	for _, problem := range problems {
		in, starts, err := corpus.Gather(problem.Question)
		if err != nil {
			t.Fatal(err)
		}
		claims := answer.Fitted.Claims(in)
		for _, verdict := range grounding.Check(toCheck(in, claims)).Verdicts {
			if verdict.Ruling != abi.Pass {
				t.Errorf("%s: %+v", problem.Question, verdict)
			}
		}
		if problem.Expected.Abstain {
			if unanswerable++; claims == nil {
				abstained++
			}
		} else if claims != nil {
			support := claims[0].Supports[0]
			cited := must(strconv.Atoi(support.Ref))
			if problem.AnsweredBy(in.Evidence[cited].DocID, starts[cited]+support.Span[0], claims[0].Statement) {
				right++
			}
		}
	}
	return right / (float64(len(problems)) - unanswerable), abstained / unanswerable
}

func TestXQuAD(t *testing.T) {
	languages, mean := []string{"en", "de", "ru", "zh", "ar"}, 0.0
	for _, language := range languages {
		problems := must(suite.ReadProblems(publicData(t, "xquad/"+language+"/problems.jsonl")))
		right, abstained := score(t, publicCorpus(t, "xquad/"+language), problems)
		if abstained < 0.9 || language == "en" && right < 0.76 {
			t.Errorf("%s: %.3f right, %.3f abstained", language, right, abstained)
		}
		mean += right / float64(len(languages))
	}
	if mean < 0.72 {
		t.Errorf("%.3f right on average", mean)
	}
}

func TestSciFact(t *testing.T) {
	corpus := publicCorpus(t, "scifact")
	if ndcg, _, err := corpus.Retrieval(must(suite.ReadQueries(publicData(t, "scifact"), "test")), nil); err != nil || ndcg < 0.69 {
		t.Errorf("nDCG@10 %.4f, %v", ndcg, err)
	}

	in, _, err := corpus.Gather("Does vitamin D deficiency affect birth weight?")
	if said := statements(in); err != nil || said == nil || !strings.Contains(said[0], "infants") {
		t.Errorf("got %q, %v", said, err)
	}

	offTopic := must(suite.ReadProblems(publicData(t, "xquad/en/problems.jsonl")))
	for i := range offTopic {
		offTopic[i].Expected.Abstain = true
	}
	_, abstained := score(t, corpus, offTopic)
	if t.Logf("abstained on %.3f of XQuAD's questions", abstained); abstained < 0.9 {
		t.Fail()
	}
}
