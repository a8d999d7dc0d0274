package corpus

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/internal/testkit/must"
)

func pinMail(t *testing.T, content string, exclude ...string) *Snapshot {
	t.Helper()
	dir := files{"m.mail": content}.write(t, t.TempDir())
	s := pin(t, Source{Path: dir, Exclude: exclude}, Options{Extractors: offer(everything()...)})
	must.OK(t, s.Reextract(t.Context(), everything()))
	return s
}

func TestAttachmentsAreDocumentsOfTheirOwn(t *testing.T) {
	s := pinMail(t, mail("",
		"report.pages", "One.", `..\../report.pages`, "Two.", "fwd.mail", mail("Hello", "note.md", "\uFEFF# Note"), "plain.rst", "Three.",
		"photo.png", "x", "locked.pages", "sealed", "bad.pages", "trap", "pay.txt", "secret", "lines.jsonl", cleanLines, "\u202Etxt.\n", "x",
	), "pay.*")
	for id, want := range map[string]string{
		"report.pages": "One.\n", "report (2).pages": "Two.\n", "fwd.mail": "Hello", "fwd.mail/note.md": "# Note", "plain.rst": "Three.",
	} {
		if got := textOf(t, s, "m.mail/"+id); got != want {
			t.Errorf("%s has %q", id, got)
		}
	}
	const want = "bad.pages=extraction_failed lines.jsonl=unsupported_file locked.pages=extraction_failed pay.txt=part_excluded " +
		"photo.png=unsupported_file txt=unsupported_file"
	if got := strings.ReplaceAll(unreadOf(s), "m.mail/", ""); got != want || !strings.Contains(messagesOf(s), "it is sealed") || s.Listing().Documents != 5 {
		t.Errorf("%d documents, unread %s", s.Listing().Documents, messagesOf(s))
	}
}

func TestAnExcludedNameCoversItsRepeats(t *testing.T) {
	s := pinMail(t, mail("Hello", "pay.txt", "secret", "pay.txt", "another"), "pay.txt")
	if got := unreadOf(s); got != "m.mail/pay (2).txt=part_excluded m.mail/pay.txt=part_excluded" {
		t.Errorf("unread: %s", got)
	}
}

func TestAnAttachmentThatNoExtractorReadHasNoStructure(t *testing.T) {
	const text = "Refunds are paid in cash."
	for id, document := range map[string]Document{
		"bare":     {},
		"titled":   {Title: "Myths"},
		"paged":    {Sections: []abi.Section{{Page: 2}}},
		"outlined": {Outline: abi.Outline{}.Append(abi.Block{Kind: abi.Withdrawn, Span: abi.Span{0, 7}, Parent: abi.NoParent})},
	} {
		document.ID, document.Text = id, text
		s := must.Get(PinDocuments(t.Context(), []Document{document}, Options{Blobs: newStore(t)}))
		if bare := must.Get(replayer{Snapshot: s}.holdsBare(id, []byte(text))); bare != (id == "bare") {
			t.Errorf("%s passes: %t", id, bare)
		}
	}
}

func TestAttachmentsAreBounded(t *testing.T) {
	nested := mail("Innermost")
	for range maxDepth + 1 {
		nested = mail("Hello", "n.mail", nested)
	}
	if got, want := unreadOf(pinMail(t, nested)), "m.mail"+strings.Repeat("/n.mail", maxDepth+1)+"=too_many_parts"; got != want {
		t.Errorf("unread %s", got)
	}

	many := []string{"Hello", "n.mail", mail("Hello", "inner.rst", "x")}
	for i := range maxAttachments + 50 {
		many = append(many, fmt.Sprint(i, ".rst"), "x")
	}
	s := pinMail(t, mail(many...))
	if got := unreadOf(s); got != "m.mail/=too_many_parts m.mail/998.rst=too_many_parts" || s.Listing().Documents != 1+maxAttachments {
		t.Errorf("%d documents, unread %s", s.Listing().Documents, got)
	}
}

func TestNamesAreSafeAndUnique(t *testing.T) {
	pieces := rapid.SampledFrom([]string{"a", ".", "..", "/", `\`, " ", " (2)", ".pdf", "\n", "\u202E", strings.Repeat("日", 70)})
	rapid.Check(t, func(r *rapid.T) {
		var attachments []attachment
		for _, name := range rapid.SliceOf(rapid.SliceOfN(pieces, 0, 4)).Draw(r, "names") {
			attachments = append(attachments, attachment{Part: abi.Part{Name: strings.Join(name, "")}})
		}
		nameAttachments("m", attachments)
		var seen []string
		for _, a := range attachments {
			name := strings.TrimPrefix(a.id, "m/")
			if name == "" || name[0] == '.' || len(name) > 255 || !utf8.ValidString(name) || strings.ContainsAny(name, "/\\\n\u202E") || slices.Contains(seen, name) {
				r.Fatalf("%q became %q", a.Name, a.id)
			}
			seen = append(seen, name)
		}
	})
}
