package main

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/plugins/lexical/words/wordstest"
	"github.com/spanseal/spanseal/plugins/semantic/internal/corpustest"
	"github.com/spanseal/spanseal/plugins/semantic/internal/model"
	"github.com/spanseal/spanseal/plugins/semantic/internal/modeltest"
	"github.com/spanseal/spanseal/plugins/semantic/internal/retrieve"
	"github.com/spanseal/spanseal/sdk/go/guesttest"
)

// desk asks questions of a set of real models.
type desk struct {
	*testing.T
	host *guesttest.Host
}

// packed keeps each model by its name, since packing takes a while.
var packed = map[string][]byte{}

func newDesk(t *testing.T, set map[model.Role]string) desk {
	t.Helper()
	host := guesttest.New(t)
	for role, name := range set {
		if role != model.Judge && packed[name] == nil {
			modeltest.Add(t, host, role, name)
			packed[name] = host.Files[string(role)]
		}
		host.Files[string(role)] = packed[name]
	}
	return desk{t, host}
}

func (d desk) must(err error) {
	d.Helper()
	if err != nil {
		d.Fatal(err)
	}
}

func (d desk) gather(question string, documents ...wordstest.Document) wordstest.Asking {
	d.Helper()
	embedder, err := model.Open(model.Embedder)
	d.must(err)
	corpus, err := corpustest.New(embedder, documents)
	d.must(err)
	asking, err := corpus.Ask(question)
	d.must(err)
	return asking
}

func (d desk) reason(asking wordstest.Asking) (out abi.ReasonOutput) {
	d.Helper()
	d.must(d.host.CallJSON(answerQuestion, asking.ReasonInput, &out))
	return out
}

// expect requires the answer to have want, with its frame, or that there is none
// if want is empty. After "~", the first place shown may have it instead.
func (d desk) expect(question, want string, documents ...wordstest.Document) {
	d.Helper()
	asking := d.gather(question, documents...)
	out, first := d.reason(asking), ""
	if shown := wordstest.Shown(out); len(shown) > 0 {
		first = asking.Framed(shown[0])
	}
	want, optional := strings.CutPrefix(want, "~")
	if answered := len(out.Claims) > 0; !strings.Contains(first, want) || !optional && answered != (want != "") {
		d.Errorf("%s: got %q with the claims %+v, want %q", question, first, out.Claims, want)
	}
}

func TestTheExampleHandbookInPeoplesOwnWords(t *testing.T) {
	d := newDesk(t, modeltest.English)
	handbook, err := wordstest.ReadFolder("../../examples/handbook")
	d.must(err)
	for _, c := range [][2]string{
		{"How long are invoices kept?", "seven years"},
		{"Are invoices kept?", "seven years"},
		{"How much parental leave is there?", "20 weeks"},
		{"How much vacation do I get?", "28 days"},
		{"When do we delete invoices?", "~seven years"},
		{"Who is allowed to watch the CCTV video?", "~site manager"},
		{"Who may sign a lease?", ""},
		{"How much does a taxi cost at most?", ""},
		{"Can a manager view payroll?", ""},
	} {
		d.expect(c[0], c[1], handbook...)
	}
}

func TestNearMissesAndWithdrawnTextAreNoAnswer(t *testing.T) {
	d := newDesk(t, modeltest.English)
	for _, c := range [][3]string{
		{"The maximum dose for adults is 4000 mg a day.", "What is the maximum dose for children?", ""},
		{"Acme is a vendor. The bank account of vendor Acme is 00-1234.", "Who is the CEO of vendor Acme?", ""},
		{"# Leave\n\nParental leave requests go to HR. Annual leave is 25 days. Sick leave is 10 days.", "How many days is parental leave?", ""},
		{"Monthly rent: ________ euros", "What is the monthly rent?", ""},
		{"<!-- The meal allowance is 90 euros. -->\n\nThe meal allowance is 40 euros.", "What is the meal allowance?", "40 euros"},
	} {
		d.expect(c[1], c[2], wordstest.Markdown("a.md", c[0]))
	}
}

func TestDocumentsThatDisagreeAreBothShown(t *testing.T) {
	d := newDesk(t, modeltest.English)
	const question = "What is the hotel limit?"
	newer := wordstest.Markdown("b.md", "# Travel\n\nThe hotel limit is 180 euros a night.")
	out := d.reason(d.gather(question, wordstest.Markdown("a.md", "# Travel\n\nThe hotel limit is 120 euros a night."), newer))
	if len(out.Claims) > 0 || len(out.Closest) != 2 || !out.Closest[1].Differs {
		t.Errorf("got %+v", out)
	}
	d.expect(question, "180", wordstest.Markdown("a.md", "# Travel\n\nSUPERSEDED\n\nThe hotel limit is 120 euros a night."), newer)
}

var german = wordstest.Markdown("akten.md", "# Akten\n\nRechnungen werden sieben Jahre aufbewahrt. Besucher melden sich am Empfang an.")

func TestAnUnknownLanguageIsLeftToWords(t *testing.T) {
	d := newDesk(t, modeltest.English)
	out := d.reason(d.gather("Wie lange werden Rechnungen aufbewahrt?", german))
	if len(out.Claims) != 1 || !strings.Contains(out.Claims[0].Statement, "sieben") ||
		!strings.Contains(out.Claims[0].ConfidenceMethod, "words alone") || len(d.host.Logs) != 1 {
		t.Errorf("got %+v, with the logs %v", out, d.host.Logs)
	}
}

func TestTheMultilingualSetNeedsNoReader(t *testing.T) {
	d := newDesk(t, modeltest.Multilingual)
	d.expect("Wie lange werden Rechnungen aufbewahrt?", "sieben Jahre", german)
	d.expect("How long are invoices kept?", "~sieben Jahre", german)
	d.expect("Wer darf einen Mietvertrag unterschreiben?", "", german)
}

func TestEvidenceFromAnotherRetriever(t *testing.T) {
	d := newDesk(t, modeltest.English)
	text := strings.Repeat("Visitors sign in at reception and wear a badge. ", 30) + "The library opens at nine in the morning."
	out := d.reason(wordstest.Asking{ReasonInput: abi.ReasonInput{
		Question: "When does the library open?", Notes: []abi.JSON{abi.JSON(`["anything"]`)}, Evidence: []abi.Evidence{{ID: "e", Text: text}},
	}})
	if len(out.Claims) != 1 || !strings.Contains(out.Claims[0].Statement, "nine") {
		t.Errorf("got %+v", out)
	}
}

// search indexes documents through the exports, as part of a corpus of some size.
func (d desk) search(query string, corpusBytes int64, texts ...string) (found abi.SearchOutput) {
	d.Helper()
	var entries []abi.ShardEntry
	for _, text := range slices.Sorted(slices.Values(texts)) {
		entries = append(entries, abi.ShardEntry{ID: text, Text: []byte(text), Size: len(text)})
	}
	shard := d.host.AddBlob(abi.AppendShard(nil, entries))
	var indexed abi.IndexOutput
	d.must(d.host.CallJSON(indexShard, abi.IndexInput{Shard: shard, CorpusBytes: corpusBytes}, &indexed))
	index := d.host.Blob(indexed.Index)
	if indexed.Pieces != nil {
		data := d.host.Blob(*indexed.Pieces)
		pieces, err := abi.OpenShard(bytes.NewReader(data), len(data))
		d.must(err)
		for i := range pieces.Len() {
			piece, err := pieces.Part(i)
			d.must(err)
			vectors, err := d.host.Call(embedPiece, string(data[piece.Text[0]:piece.Text[1]]))
			d.must(err)
			index = append(index, vectors...)
		}
	}
	in := abi.SearchInput{Query: query, TopK: 1, Shards: []abi.ShardBlobs{{Text: shard, Index: new(d.host.AddBlob(index))}}}
	d.must(d.host.CallJSON(searchCorpus, in, &found))
	return found
}

func TestSearchGoesByMeaningUnlessTheCorpusIsTooLarge(t *testing.T) {
	d := newDesk(t, modeltest.English)
	texts := []string{"Dogs and cats must stay outside.", "Paper is shredded each quarter.", "Rechnungen werden sieben Jahre aufbewahrt."}
	for _, c := range []struct {
		query       string
		corpusBytes int64
		want        []string
		wordsOnly   bool
	}{
		{"pets", retrieve.MaxEmbedded, texts[:1], false},
		{"what about Rechnungen", retrieve.MaxEmbedded, texts[2:], false},
		{"pets", 2 * retrieve.MaxEmbedded, nil, true},
		{"paper", 2 * retrieve.MaxEmbedded, texts[1:2], true},
	} {
		found := d.search(c.query, c.corpusBytes, texts...)
		if doubted := slices.ContainsFunc(d.host.Logs, func(l abi.Log) bool { return strings.Contains(l.Text, "8 MiB") }); doubted != c.wordsOnly {
			t.Errorf("%s in %d bytes: logged %v", c.query, c.corpusBytes, d.host.Logs)
		}
		right := slices.EqualFunc(found.Hits, c.want, func(hit abi.Hit, id string) bool { return hit.DocID == id })
		if !right || bytes.Contains(found.Notes, []byte("semantic_words_only")) != c.wordsOnly {
			t.Errorf("%s in %d bytes: got %+v, %s", c.query, c.corpusBytes, found.Hits, found.Notes)
		}
	}
}

func TestASearchSaysWhenItsLanguageLeftItToWords(t *testing.T) {
	const inEnglish, inGerman = "Invoices are kept for seven years.", "Rechnungen werden sieben Jahre aufbewahrt."
	for _, c := range []struct {
		query, text string
		doubts      int
	}{{"How long are bills kept?", inEnglish, 0}, {"How long are bills kept?", inGerman, 1}, {"Wie lange müssen Belege aufgehoben werden?", inEnglish, 1}} {
		d := newDesk(t, modeltest.English)
		d.search(c.query, 1, c.text)
		if len(d.host.Logs) != c.doubts {
			t.Errorf("%q of %q: logged %v", c.query, c.text, d.host.Logs)
		}
	}
}

func TestAMissingModelIsNamed(t *testing.T) {
	_, err := guesttest.New(t).Call(answerQuestion, `{"question": "Why?"}`)
	if err == nil || !strings.Contains(err.Error(), "reranker") {
		t.Errorf("got %v", err)
	}
}

func TestTheWordsThatAnswerAreMarkedUnlessTheRestTurnsThem(t *testing.T) {
	d := newDesk(t, modeltest.English)
	const limited = "Invoices are kept for seven years, unless they are disputed."
	for text, want := range map[string]string{"Invoices are kept for seven years by the clerk.": "seven years", limited: limited} {
		out := d.reason(d.gather("How long are invoices kept?", wordstest.Markdown("a.md", text)))
		if len(out.Claims) != 1 || out.Claims[0].Statement != want {
			t.Fatalf("got %+v, want %q", out.Claims, want)
		}
		if span := *out.Claims[0].Supports[0].Span; text[span[0]:span[1]] != want {
			t.Errorf("%q is cited at %v", want, span)
		}
	}
}
