// Package edition reads what the top of a document says of whether it is in
// force. It knows only English.
package edition

import (
	"slices"
	"strconv"
	"strings"

	"github.com/spanseal/spanseal/plugins/lexical/internal/analysis"
)

// Top is how many bytes of a document are read.
const Top = 600

// Edition is the standing of a document. The zero value says nothing.
type Edition struct {
	Superseded bool
	// Effective is the date from which it holds, as 20260131, or zero.
	Effective int
}

// Of returns the edition of a document, from its id, title and first bytes.
func Of(id, title, top string) Edition {
	e := Edition{Superseded: namesSuperseded(id) || namesSuperseded(title)}
	for line := range strings.Lines(top) {
		line = strings.TrimLeft(line, "#*_>-[(| \t")
		if !opensNotice(line) {
			continue
		}
		var words []string
		for _, term := range analysis.Terms(line[:min(len(line), longestNotice)]) {
			words = append(words, term.Word)
		}
		e.Superseded = e.Superseded || retires(words)
		if e.Effective == 0 {
			e.Effective = date(afterEffective(words))
		}
	}
	return e
}

func namesSuperseded(name string) bool {
	return strings.Contains(name, "uperseded") || strings.Contains(name, "SUPERSEDED") || strings.Contains(name, "OBSOLETE")
}

// longestNotice is how many bytes of a line are read.
const longestNotice = 120

// openers are how a line about its own document starts.
var openers = [...]string{
	"superseded", "obsolete", "repealed", "replaced by", "no longer", "status", "note", "warning", "effective", "valid from",
	"version", "this policy", "this document", "this version", "this page", "this agreement", "this procedure", "this handbook",
}

func opensNotice(line string) bool {
	for _, opener := range openers {
		if len(line) >= len(opener) && line[0]|0x20 == opener[0] && strings.EqualFold(line[:len(opener)], opener) {
			return true
		}
	}
	return false
}

// retires reports whether a notice says that its document no longer holds, and
// not that it replaces another or holds until it is replaced.
func retires(words []string) bool {
	for len(words) > 0 && slices.Contains([]string{"status", "note", "warning"}, words[0]) {
		words = words[1:]
	}
	if len(words) > 2 && words[0] == "this" {
		words = words[2:]
		if !slices.Contains([]string{"is", "was", "has"}, words[0]) {
			return false
		}
		for len(words) > 0 && slices.Contains([]string{"is", "was", "has", "been", "now"}, words[0]) {
			words = words[1:]
		}
	}
	said := strings.Join(words, " ") + " "
	if strings.HasPrefix(said, "superseded ") || strings.HasPrefix(said, "obsolete ") || strings.HasPrefix(said, "repealed ") {
		// "Obsolete stock is sold" is about something else.
		return len(words) == 1 || words[1][0] <= '9' || slices.Contains([]string{"by", "on", "as", "in", "and", "do", "see", "this", "please", "use"}, words[1])
	}
	return strings.HasPrefix(said, "replaced by ") || strings.HasPrefix(said, "no longer in ") || strings.HasPrefix(said, "no longer valid ")
}

// afterEffective returns the words after "effective" or "valid from".
func afterEffective(words []string) []string {
	for i, word := range words {
		if word == "effective" && !slices.Contains(words, "until") || word == "from" && i > 0 && words[i-1] == "valid" {
			return words[i+1:]
		}
	}
	return nil
}

var months = []string{"jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"}

// date reads the date among the first words, or returns zero. Of one like
// 03/04/2026 it trusts only the year.
func date(words []string) int {
	const reach = 7
	year, month, day := 0, 0, 0
	for _, word := range words[:min(len(words), reach)] {
		n, _ := strconv.Atoi(strings.TrimRight(word, "stndrh"))
		switch {
		case n >= 1900 && n < 2200 && year == 0:
			year = n
			if month > 0 || day > 0 {
				return year*10000 + month*100 + min(month, 1)*day
			}
		case n >= 1 && n <= 12 && year > 0 && month == 0:
			month = n
		case n >= 1 && n <= 31 && day == 0:
			day = n
		case len(word) >= 3 && slices.Contains(months, word[:3]) && month == 0:
			month = slices.Index(months, word[:3]) + 1
		}
	}
	if year == 0 {
		return 0
	}
	return year*10000 + month*100 + day
}
