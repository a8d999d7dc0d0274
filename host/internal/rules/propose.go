package rules

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/record"
)

// Propose finds the bytes that a reasoner's move cites, and enters its claims. It
// returns the claims that are new, and the ids of all.
func (l *Ledger) Propose(move abi.ReasonOutput) (fresh []record.Claim, ids []string) {
	if len(move.Closest) > 0 {
		l.closest = slices.DeleteFunc(slices.Clone(move.Closest), func(place abi.Place) bool {
			item := l.itemByID[place.Ref]
			return item == nil || !whole(item.Text, place.Span)
		})
	}
	for _, proposal := range move.Claims {
		claim := record.Claim{
			Kind: proposal.Kind, Statement: proposal.Statement,
			Confidence: proposal.Confidence, ConfidenceMethod: proposal.ConfidenceMethod,
		}
		for _, support := range proposal.Supports {
			claim.Supports = append(claim.Supports, l.find(support, ids))
		}
		claim.Supports = distinct(claim.Supports)
		// A reasoner that quotes need not reproduce a document's line breaks.
		if claim.Kind == abi.Observed && len(claim.Supports) > 0 && claim.Supports[0].Found() {
			if quote := l.Quote(claim.Supports[0]); sameWords(quote, claim.Statement) {
				claim.Statement = quote
			}
		}
		claim = claim.WithID()
		ids = append(ids, claim.ID)
		if l.entryByID[claim.ID] == nil {
			entered := &entry{Claim: claim, disposition: record.Disposition{Claim: claim.ID, Status: record.Proposed}}
			entered.grounds, entered.defect = l.ground(claim)
			l.entries, l.entryByID[claim.ID] = append(l.entries, entered), entered
			fresh = append(fresh, claim)
		}
		l.addSentence(claim.ID, proposal.Span)
	}
	l.answer.Text = cmp.Or(l.answer.Text, move.Answer)
	return fresh, ids
}

// Quote returns the bytes of a support that was found.
func (l *Ledger) Quote(support record.Support) string {
	_, text := l.resolve(support.Ref)
	return text[support.Span[0]:support.Span[1]]
}

// resolve returns the id and the text of what ref names; no text if nothing.
func (l *Ledger) resolve(ref string) (id, text string) {
	if item := l.itemByID[ref]; item != nil {
		return item.ID, item.Text
	}
	if entry := l.entryByID[ref]; entry != nil {
		return ref, entry.Statement
	}
	return ref, ""
}

// find locates a support. earlier are the claims before it in the same move.
func (l *Ledger) find(support abi.Support, earlier []string) record.Support {
	ref := support.Ref
	if digits, ok := strings.CutPrefix(ref, "#"); ok {
		if i, err := strconv.Atoi(digits); err == nil && 0 <= i && i < len(earlier) {
			ref = earlier[i]
		}
	}
	ref, text := l.resolve(ref)
	span := abi.Span{0, len(text)}
	if support.Span != nil {
		span = *support.Span
	} else if support.Quote != "" {
		span = locate(text, support.Quote)
	}
	if !whole(text, span) || (support.Quote != "" && !sameWords(text[span[0]:span[1]], support.Quote)) {
		return record.Support{Ref: ref, Span: span, Quote: support.Quote}
	}
	return record.Support{Ref: ref, Span: span, SHA256: record.Sum([]byte(text[span[0]:span[1]]))}
}

// whole reports whether span holds whole characters of text.
func whole(text string, span abi.Span) bool {
	return span.Within(len(text)) && utf8.RuneStart(text[span[0]]) && (span[1] == len(text) || utf8.RuneStart(text[span[1]]))
}

// locate returns the first place of quote in text, where any run of white
// space matches any other; the empty span if there is none.
func locate(text, quote string) abi.Span {
	if at := strings.Index(text, quote); at >= 0 {
		return abi.Span{at, at + len(quote)}
	}
	quote = squeeze(quote)
	at := strings.Index(squeeze(text), quote)
	if at < 0 || quote == "" {
		return abi.Span{}
	}
	return abi.Span{unsqueeze(text, at), unsqueeze(text, at+len(quote)-1) + 1}
}

func isSpace(r rune) bool { return r == ' ' || ('\t' <= r && r <= '\r') || r == '\u00a0' }

// squeeze trims text and makes each run of white space one space.
func squeeze(text string) string {
	squeezed := make([]byte, 0, len(text)+1)
	for word := range strings.FieldsFuncSeq(text, isSpace) {
		squeezed = append(append(squeezed, word...), ' ')
	}
	return strings.TrimSuffix(string(squeezed), " ")
}

func sameWords(a, b string) bool { return a == b || squeeze(a) == squeeze(b) }

// unsqueeze returns the offset in text of the byte, not a space, that stands
// at an offset in squeeze(text).
func unsqueeze(text string, offset int) int {
	at := 0
	for word := range strings.FieldsFuncSeq(text, isSpace) {
		at += strings.Index(text[at:], word)
		if offset < len(word) {
			break
		}
		at, offset = at+len(word), offset-len(word)-1
	}
	return at + offset
}
