// Package framed cuts evidence into the passages that the models read, each
// after the headings and lead-ins that govern it:
//
//	Handbook > Leave > Sick days: You may take: ten days a year.
//
// These are shorter than the evidence that a search returns, which lexical cuts
// and this plugin's code calls a chunk.
package framed

import (
	"hash/fnv"
	"path"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/plugins/internal/passage"
	"github.com/spanseal/spanseal/plugins/lexical/words"
)

// passageChars is about as much as small models can keep in view.
const passageChars = 450

// deepestFrame is the most blocks of a frame that are read, the nearest ones.
const deepestFrame = 5

// Source is a piece of evidence, less what is withdrawn from it.
type Source struct {
	evidence *abi.Evidence
	page     words.Page
}

// New returns the source of a piece of evidence.
func New(evidence *abi.Evidence) *Source {
	return &Source{evidence, words.NewPage(evidence.Text, evidence.Outline)}
}

// Passages returns the spans of the source's passages, in order.
func (s *Source) Passages() []abi.Span { return words.Cut(s.page, passageChars) }

// Text returns a span after its frame, on one line.
func (s *Source) Text(span abi.Span) string { return s.Frame(span) + s.Body(span) }

// Body returns the words of a span without markup.
func (s *Source) Body(span abi.Span) string {
	var body strings.Builder
	for _, block := range s.page.Blocks {
		if !words.Running(block.Kind) || !passage.Overlap(block.Span, span) {
			continue
		}
		if text := words.Plain(s.page.Cut(passage.Clip(block.Span, span))); text != "" {
			body.WriteString(separator(body.String()))
			body.WriteString(text)
		}
	}
	return body.String()
}

// separator keeps a block from running into the text before it.
func separator(before string) string {
	last, size := utf8.DecodeLastRuneInString(before)
	switch {
	case size == 0:
		return ""
	case unicode.IsLetter(last) || unicode.IsDigit(last):
		return ". "
	}
	return " "
}

// Frame returns what governs a span, ready for its body to follow.
func (s *Source) Frame(span abi.Span) string {
	title := words.Plain(s.evidence.Title)
	headings, leads := title, ""
	for _, number := range s.governing(span) {
		kind := s.evidence.Outline[number].Kind
		switch text := words.Governing(kind, words.Plain(passage.Block(s.evidence, number, ' '))); {
		case text == "" || text == title:
		case kind != abi.Heading:
			leads += separator(leads) + text
		case headings == "":
			headings = text
		default:
			headings += " > " + text
		}
	}
	if name := s.nameBeside(headings); name != "" {
		headings = strings.TrimSuffix(name+" > "+headings, " > ")
	}
	if headings != "" {
		headings += ": "
	}
	return headings + leads + separator(leads)
}

// nameBeside returns the words of the document's file name that its headings lack.
// Often nothing else tells one party's contract from another's.
func (s *Source) nameBeside(headings string) string {
	const shortestWord, stemBytes = 3, 5
	known := strings.ToLower(headings) + " readme index"
	name := strings.FieldsFunc(path.Base(words.FileName(s.evidence.DocID)), func(r rune) bool { return !unicode.IsLetter(r) })
	return strings.Join(slices.DeleteFunc(name, func(word string) bool {
		word = strings.ToLower(word)
		return len(word) < shortestWord || strings.Contains(known, word[:min(len(word), stemBytes)])
	}), " ")
}

func (s *Source) governing(span abi.Span) []int {
	for number, block := range s.evidence.Outline {
		if words.Running(block.Kind) && passage.Overlap(block.Span, span) {
			frame := passage.Frame(s.evidence.Outline, number)
			return frame[max(len(frame)-deepestFrame, 0):]
		}
	}
	return nil
}

// Key names a passage in the notes that the retriever leaves for the reasoner.
func Key(text string) uint32 {
	hash := fnv.New32a()
	hash.Write([]byte(text))
	return hash.Sum32()
}
