package eval

import (
	"bytes"
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/spanseal/spanseal/host/internal/corpus/formats"
	"github.com/spanseal/spanseal/host/internal/hint"
	"github.com/spanseal/spanseal/host/record"
)

const (
	queriesFile = "queries.jsonl"
	qrelsDir    = "qrels"
)

// loadBEIR makes a case of each query that the split judges.
func loadBEIR(dir, split string) (*Suite, error) {
	path := filepath.Join(dir, qrelsDir, cmp.Or(split, "test")+".tsv")
	judged, err := readQrels(path)
	if errors.Is(err, fs.ErrNotExist) {
		if splits, _ := namesIn(filepath.Dir(path), ".tsv"); len(splits) > 0 {
			err = hint.Wrap(err, "the splits are %q", splits)
		}
	}
	if err != nil {
		return nil, err
	}
	suite := &Suite{File: filepath.Join(dir, queriesFile), Corpus: corpusIn(dir), Retrieval: true}
	if suite.Cases, err = readQueries(suite.File, judged); err != nil {
		return nil, err
	}
	if len(judged) > 0 {
		return nil, fmt.Errorf("%s judges the query %q, which %s lacks", path, slices.Min(slices.Collect(maps.Keys(judged))), suite.File)
	}
	return suite, nil
}

// readQueries takes each query's grades out of judged.
func readQueries(path string, judged map[string]map[string]int) (cases []Case, err error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	for block, err := range formats.Blocks(file) {
		if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		for query, err := range block.Lines() {
			if err != nil {
				return nil, fmt.Errorf("%s: %w", path, err)
			}
			if judged[query.ID] == nil {
				continue
			}
			spec, err := record.NewSpec(string(query.Text), nil)
			if err != nil {
				return nil, fmt.Errorf("%s: line %d: %w", path, query.Number, err)
			}
			spec.ID = query.ID
			cases = append(cases, Case{query.Number, spec, Expected{Relevant: judged[query.ID]}})
			delete(judged, query.ID)
		}
	}
	return cases, nil
}

// readQrels returns grades by query and document.
func readQrels(path string) (map[string]map[string]int, error) {
	text, err := os.ReadFile(path)
	if err == nil {
		text, err = formats.Decode(text)
	}
	if err != nil {
		return nil, err
	}
	rows := csv.NewReader(bytes.NewReader(text))
	rows.Comma, rows.FieldsPerRecord, rows.LazyQuotes = '\t', -1, true
	judged := map[string]map[string]int{}
	for first := true; ; first = false {
		row, err := rows.Read()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		if strings.TrimSpace(strings.Join(row, "")) == "" {
			continue
		}
		grade, err := strconv.Atoi(strings.TrimSpace(row[len(row)-1]))
		switch line, _ := rows.FieldPos(0); {
		case len(row) != 3 || (err != nil && !first):
			return nil, hint.Wrap(fmt.Errorf("%s: line %d is not a judgement", path, line), "write a query's id, a document's id and a whole number, with tabs between")
		case err != nil: // the header
		case judged[row[0]] == nil:
			judged[row[0]] = map[string]int{row[1]: grade}
		default:
			judged[row[0]][row[1]] = grade
		}
	}
	if len(judged) == 0 {
		return nil, fmt.Errorf("%s holds no judgement", path)
	}
	return judged, nil
}
