package suite

import (
	"bytes"
	"cmp"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/spanseal/spanseal/abi"
)

// ReadProblems reads a suite.
func ReadProblems(path string) ([]Problem, error) { return readLines[Problem](path) }

// ReadDocuments reads a corpus, or BEIR's queries.
func ReadDocuments(path string) ([]Document, error) {
	lines, err := readLines[struct {
		DocID string `json:"doc_id"`
		ID    string `json:"_id"`
		Title string `json:"title"`
		Text  string `json:"text"`
	}](path)
	var documents []Document
	for _, line := range lines {
		documents = append(documents, Document{ID: cmp.Or(line.DocID, line.ID), Title: line.Title, Text: line.Text})
	}
	return documents, err
}

// ReadFolder reads a corpus of Markdown files.
func ReadFolder(folder string) (documents []Document, err error) {
	files := os.DirFS(folder)
	err = fs.WalkDir(files, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		text, err := fs.ReadFile(files, path)
		documents = append(documents, Markdown(path, string(text)))
		return err
	})
	return documents, err
}

func readLines[T any](path string) ([]T, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var values []T
	for line := range bytes.Lines(data) {
		var value T
		if err := json.Unmarshal(line, &value); err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		values = append(values, value)
	}
	return values, nil
}

// Query is a query with the documents that are relevant to it.
type Query struct {
	Text     string
	Relevant []string
}

// ReadQueries reads the queries of one split of a BEIR folder.
func ReadQueries(folder, split string) ([]Query, error) {
	texts, err := ReadDocuments(filepath.Join(folder, "queries.jsonl"))
	if err != nil {
		return nil, err
	}
	judgements, err := os.ReadFile(filepath.Join(folder, "qrels", split+".tsv"))
	if err != nil {
		return nil, err
	}
	relevant := map[string][]string{}
	for line := range strings.Lines(string(judgements)) {
		if fields := strings.Fields(line); len(fields) == 3 && fields[2] != "0" {
			relevant[fields[0]] = append(relevant[fields[0]], fields[1])
		}
	}
	var queries []Query
	for _, text := range texts {
		if documents := relevant[text.ID]; documents != nil {
			queries = append(queries, Query{text.Text, documents})
		}
	}
	return queries, nil
}

// Retrieval returns the mean nDCG@10 and recall of the documents in the best
// 100 chunks.
func (c *Corpus) Retrieval(queries []Query, constraints abi.JSON) (ndcg, recall float64, err error) {
	discount := func(rank int) float64 { return 1 / math.Log2(float64(rank+2)) }
	for _, query := range queries {
		out, err := c.Search(query.Text, 100, constraints)
		if err != nil {
			return 0, 0, err
		}
		var ranked []string
		for _, hit := range out.Hits {
			if !slices.Contains(ranked, hit.DocID) {
				ranked = append(ranked, hit.DocID)
			}
		}
		gain, ideal := 0.0, 0.0
		for i, id := range query.Relevant {
			if i < 10 {
				ideal += discount(i)
			}
			if rank := slices.Index(ranked, id); rank >= 0 {
				recall += 1 / float64(len(query.Relevant))
				if rank < 10 {
					gain += discount(rank)
				}
			}
		}
		ndcg += gain / ideal
	}
	return ndcg / float64(len(queries)), recall / float64(len(queries)), nil
}
