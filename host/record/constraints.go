package record

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/spanseal/spanseal/abi"
)

// MaxTopK bounds how many passages one search may return.
const MaxTopK = 1000

// Constraints are the members of a spec's constraints that have a meaning.
// A zero TopK or MaxCitations leaves the choice to the workflow.
type Constraints struct {
	CorpusPath      string
	NeedsRetrieval  *bool
	Query           string
	TopK            int
	Chunking        abi.Chunking
	RequireCitation bool
	MinSupports     int
	MaxCitations    int
	// Answer is the spec's, with its sources.
	Answer abi.Answer
	// Unknown names the members that nothing enforces.
	Unknown []string
	// Shared is the whole object less corpus_path: what plugins may see.
	Shared abi.JSON
}

// ParseConstraints returns the spec's constraints with their defaults.
func (s Spec) ParseConstraints() (Constraints, error) {
	c := Constraints{Query: s.Description, RequireCitation: true, MinSupports: 1, Shared: s.Constraints}
	c.Answer = abi.Answer{Text: s.Answer, Sources: s.Sources}
	var err error
	if c.Unknown, err = c.fields().decode(s.Constraints); err != nil {
		return c, fmt.Errorf(`"constraints" %w`, err)
	}
	if size, overlap := c.Chunking.ChunkChars, c.Chunking.OverlapChars; size != nil && overlap != nil && *overlap >= *size {
		return c, fmt.Errorf(`"overlap_chars" (%d) must be less than "chunk_chars" (%d)`, *overlap, *size)
	}
	if c.MaxCitations != 0 && c.MaxCitations < c.MinSupports {
		return c, fmt.Errorf(`"max_citations" (%d) must be at least "min_supports_per_claim" (%d)`, c.MaxCitations, c.MinSupports)
	}
	if c.CorpusPath != "" {
		var members map[string]abi.JSON
		if err := json.Unmarshal(s.Constraints, &members); err != nil {
			return c, err
		}
		delete(members, "corpus_path")
		c.Shared, err = Marshal(members)
	}
	return c, err
}

// ConstraintNames lists the constraints that have a meaning.
func ConstraintNames() []string { return slices.Sorted(maps.Keys(new(Constraints).fields())) }

func (c *Constraints) fields() fieldSet {
	const maxChunk = 100_000
	filled := func(text string) bool { return strings.TrimSpace(text) != "" }
	count := func(n int) bool { return 1 <= n && n <= MaxTopK }
	wantCount := fmt.Sprintf("a whole number from 1 to %d", MaxTopK)
	return fieldSet{
		"corpus_path":     typed(&c.CorpusPath, "a path", filled),
		"needs_retrieval": typed(&c.NeedsRetrieval, "true or false", nil),
		"query":           typed(&c.Query, "a string that is not empty", filled),
		"top_k":           typed(&c.TopK, wantCount, count),
		"chunk_chars": typed(&c.Chunking.ChunkChars, "a whole number from 1 to 100000",
			func(n *int) bool { return 1 <= *n && *n <= maxChunk }),
		"overlap_chars": typed(&c.Chunking.OverlapChars, "a whole number from 0 to 100000",
			func(n *int) bool { return 0 <= *n && *n <= maxChunk }),
		"bm25_k1":                typed(new(float64), "a number from 0 to 100", func(k float64) bool { return 0 <= k && k <= 100 }),
		"bm25_b":                 typed(new(float64), "a number from 0 to 1", func(b float64) bool { return 0 <= b && b <= 1 }),
		"require_citation":       typed(&c.RequireCitation, "true or false", nil),
		"min_supports_per_claim": typed(&c.MinSupports, wantCount, count),
		"max_citations":          typed(&c.MaxCitations, wantCount, count),
	}
}
