package grounding

import (
	"slices"
	"strings"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/plugins/internal/passage"
	"github.com/spanseal/spanseal/plugins/lexical/internal/analysis"
)

// This file lends the reading of sentences and words to a check that has a model.

// Sentence is a whole sentence that a claim cites, without markup.
type Sentence struct {
	// Document is the same for the sentences of one document.
	Document, Title string
	// Frame has the blocks that govern it, outermost first.
	Frame []string
	Text  string
}

// Prose returns the sentences that a claim cites, each once. It leaves out
// tables, forms, code and JSON, whose meaning lies in their layout, and it
// gives none if they and the claim are too long to compare.
func Prose(claim abi.CheckedClaim, evidence []abi.Evidence) (sentences []Sentence) {
	size := len(claim.Statement)
	for i := range evidence {
		var s *source
		seen := map[sentenceAt]bool{}
		for _, support := range claim.Supports {
			if support.Ref != evidence[i].ID || !support.Span.Within(len(evidence[i].Text)) {
				continue
			}
			if s == nil {
				s = newSource(&evidence[i])
			}
			for _, touched := range s.cite(support.Span).touched() {
				size += touched.span.Len()
				if size > maxBytes {
					return nil
				}
				if !seen[touched] && s.isProse(touched.block) {
					sentences = append(sentences, s.sentence(touched))
				}
				seen[touched] = true
			}
		}
	}
	return sentences
}

func (s *source) isProse(block int) bool {
	if block == abi.NoParent {
		return !s.isJSON
	}
	return !slices.Contains([]abi.BlockKind{abi.TableHead, abi.Row, abi.Cell, abi.Field, abi.CodeBlock}, s.Outline[block].Kind)
}

func (s *source) sentence(at sentenceAt) Sentence {
	sentence := Sentence{Document: s.document(), Title: s.Title, Text: analysis.Plain(s.cut(at.span))}
	for _, number := range passage.Frame(s.Outline, at.block) {
		sentence.Frame = append(sentence.Frame, analysis.Plain(passage.Block(s.Evidence, number, ' ')))
	}
	return sentence
}

// Term is a word, or a number with its unit.
type Term struct {
	// Text is in lower case.
	Text string
	// Key is shared by the forms of a word, and the spellings of a number.
	Key string
	// IsFact is set for a number, a month, and a word of a name.
	IsFact bool
}

// Terms returns the words of a text.
func Terms(text string) (terms []Term) {
	words := read(text)
	isFact := map[abi.Span]bool{}
	for _, f := range factsOf(words) {
		for _, w := range f.words {
			isFact[w.span] = true
		}
	}
	for _, w := range words {
		if w.kind != mark {
			terms = append(terms, Term{Text: strings.ToLower(w.text), Key: w.key, IsFact: isFact[w.span]})
		}
	}
	return terms
}
