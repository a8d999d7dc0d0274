package main

import (
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"unicode/utf8"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/plugins/lexical/internal/suite"
)

// tally counts what became of some examples.
type tally struct {
	answerable, right, wrong, unanswerable, abstained int
	lengths                                           []int
}

func count(examples []example, keep func(example) bool) (t tally) {
	for _, e := range examples {
		if !keep(e) {
			continue
		}
		_, best := e.pick()
		answered := best >= 0
		if answered {
			t.lengths = append(t.lengths, utf8.RuneCountInString(e.quotes[best]))
		}
		if !e.answerable {
			if t.unanswerable++; !answered {
				t.abstained++
			}
			continue
		}
		if t.answerable++; answered && e.right[best] {
			t.right++
		} else if answered {
			t.wrong++
		}
	}
	slices.Sort(t.lengths)
	return t
}

func percent(part, all int) string {
	if all == 0 {
		return "-"
	}
	return fmt.Sprintf("%.1f", 100*float64(part)/float64(all))
}

// reportAnswers prints the share of answerable questions answered rightly, and
// of the others abstained on.
func reportAnswers(examples []example) {
	fmt.Printf("%-22s %13s %13s %13s %6s %12s\n",
		"% right / abstained", "tuning half", "held-out half", "both", "wrong", "median quote")
	row := func(name string, keep func(example) bool) {
		fmt.Printf("%-22s", name)
		all := count(examples, keep)
		for _, t := range []tally{
			count(examples, func(e example) bool { return keep(e) && !e.heldOut() }),
			count(examples, func(e example) bool { return keep(e) && e.heldOut() }),
			all,
		} {
			fmt.Printf(" %6s / %4s", percent(t.right, t.answerable), percent(t.abstained, t.unanswerable))
		}
		median := append(all.lengths, 0)[len(all.lengths)/2]
		fmt.Printf(" %6s %12d\n", percent(all.wrong, all.answerable), median)
	}
	for _, language := range languages {
		row(language, func(e example) bool { return e.setting == whole && e.language == language })
	}
	for _, setting := range settings {
		row(setting, func(e example) bool { return e.setting == setting })
	}
}

// reportCalibration compares confidence with the share of answers that are
// right, on the held-out half with the whole corpus.
func reportCalibration(examples []example) {
	var bins [10]struct{ answers, confidence, right float64 }
	for _, e := range examples {
		judgement, best := e.pick()
		if !e.heldOut() || e.setting != whole || best < 0 {
			continue
		}
		confidence := e.model.Sure(judgement)
		bin := &bins[min(int(confidence*10), 9)]
		bin.answers++
		if bin.confidence += confidence; e.right[best] {
			bin.right++
		}
	}
	fmt.Printf("\n%10s %8s %8s\n", "confidence", "right", "answers")
	answers, gap := 0.0, 0.0
	for _, bin := range bins {
		if bin.answers > 0 {
			fmt.Printf("%10.2f %8.2f %8.0f\n", bin.confidence/bin.answers, bin.right/bin.answers, bin.answers)
			answers, gap = answers+bin.answers, gap+math.Abs(bin.confidence-bin.right)
		}
	}
	fmt.Printf("expected calibration error %.3f\n\n", gap/answers)
}

func reportRetrieval(data string) error {
	folder := filepath.Join(data, "scifact")
	documents, err := suite.ReadDocuments(filepath.Join(folder, "corpus.jsonl"))
	if err != nil {
		return err
	}
	corpus, err := suite.NewCorpus(documents, len(documents), abi.Chunking{})
	if err != nil {
		return err
	}
	for _, split := range []string{"train", "test"} {
		queries, err := suite.ReadQueries(folder, split)
		if err != nil {
			return err
		}
		ndcg, recall, err := corpus.Retrieval(queries, nil)
		if err != nil {
			return err
		}
		fmt.Printf("SciFact %-5s nDCG@10 %.4f, recall in 100 chunks %.4f\n", split, ndcg, recall)
	}
	return nil
}
