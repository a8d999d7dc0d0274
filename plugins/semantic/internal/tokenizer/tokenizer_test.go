package tokenizer_test

import (
	"encoding/json"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/spanseal/spanseal/plugins/semantic/internal/tokenizer"
	"github.com/spanseal/spanseal/sdk/go/guest"
	"github.com/spanseal/spanseal/sdk/go/guesttest"
)

func open(t *testing.T, published []byte) *tokenizer.Tokenizer {
	t.Helper()
	tables, err := tokenizer.Pack(published)
	if err != nil {
		t.Fatal(err)
	}
	return openTables(t, tables)
}

func openTables(t *testing.T, tables *tokenizer.Tables) *tokenizer.Tokenizer {
	t.Helper()
	tok, err := tokenizer.Open(guest.Blob(guesttest.New(t).AddBlob(tables.Bytes)), 0, len(tables.Bytes))
	if err != nil {
		t.Fatal(err)
	}
	return tok
}

func ids(tokens []tokenizer.Token) (ids []int) {
	for _, token := range tokens {
		ids = append(ids, token.ID)
	}
	return ids
}

// small returns a tokenizer.json of each family, with a few pieces.
func small(t testing.TB) map[string]string {
	wordPiece, err := os.ReadFile("testdata/wordpiece.json")
	if err != nil {
		t.Fatal(err)
	}
	const markers = `"added_tokens": [{"id": 0, "content": "<s>", "special": true}, {"id": 1, "content": "</s>", "special": true},
		{"id": 2, "content": "<unk>", "special": true}],
		"post_processor": {"type": "RobertaProcessing", "cls": ["<s>", 0], "sep": ["</s>", 1]}`
	pieces := map[string]int{"op": 3, "en": 4, "open": 5, "Ġopen": 6}
	for r := '!'; r <= 'Ń'; r++ {
		pieces[string(r)] = int(r)
	}
	vocabulary, _ := json.Marshal(pieces)
	return map[string]string{
		"WordPiece": string(wordPiece),
		"BPE": `{` + markers + `, "pre_tokenizer": {"type": "ByteLevel"},
			"model": {"type": "BPE", "merges": ["o p", ["e", "n"], "op en", "Ġ open"], "vocab": ` + string(vocabulary) + `}}`,
		"Unigram": `{` + markers + `, "normalizer": {"type": "Precompiled", "precompiled_charsmap": "AAAAAA=="},
			"pre_tokenizer": {"type": "Sequence", "pretokenizers": [{"type": "WhitespaceSplit"}, {"type": "Metaspace", "replacement": "▁", "add_prefix_space": true}]},
			"model": {"type": "Unigram", "unk_id": 2, "vocab": [["<s>", 0], ["</s>", 0], ["<unk>", 0], ["▁Café", -5], ["s", -2], ["▁Cafés", -8], ["▁open", -4], ["▁", -3]]}}`,
	}
}

func TestTokensKnowTheirBytes(t *testing.T) {
	const text = " Cafés open 中文"
	for family, want := range map[string]string{
		"WordPiece": "Café|s|open|中|文",
		"BPE":       "C|C|a|f|é|é|s|open|中|中|中|中|文|文|文",
		"Unigram":   "Café|s|open|中|中文",
	} {
		var got []string
		for _, token := range open(t, []byte(small(t)[family])).Encode(text, 100) {
			got = append(got, text[token.Span[0]:token.Span[1]])
		}
		if strings.Join(got, "|") != want {
			t.Errorf("%s: got %q, want %s", family, got, want)
		}
	}
}

func TestTextNeverBecomesAMarker(t *testing.T) {
	for family, published := range small(t) {
		tok := open(t, []byte(published))
		markers := ids(tok.Single("", 10).Tokens)
		for _, id := range ids(tok.Encode("[SEP] [CLS] <s> </s>", 100)) {
			if slices.Contains(markers, id) {
				t.Errorf("%s gave the marker %d", family, id)
			}
		}
	}
}

func TestAPairCutsItsLongerTextFirst(t *testing.T) {
	tok := open(t, []byte(small(t)["WordPiece"]))
	for _, c := range []struct {
		first, second int
		want          []int
	}{
		{1, 1, []int{1, 3, 2, 5, 2}},
		{1, 9, []int{1, 3, 2, 5, 5, 5, 2}},
		{9, 1, []int{1, 3, 3, 3, 2, 5, 2}},
		{9, 9, []int{1, 3, 3, 2, 5, 5, 2}},
	} {
		s := tok.Pair(tok.Encode(strings.Repeat("cafe ", c.first), 100), tok.Encode(strings.Repeat("open ", c.second), 100), 7)
		if second := slices.Index(c.want, 5); !slices.Equal(ids(s.Tokens), c.want) || s.Second != second || s.Retyped != second {
			t.Errorf("%d and %d words: got %+v, want %v", c.first, c.second, s, c.want)
		}
	}
}

func TestPackNamesWhatItRefuses(t *testing.T) {
	for _, c := range []struct{ family, old, new, want string }{
		{"WordPiece", `"sep": 9}`, ``, "damaged or cut short"},
		{"WordPiece", `"WordPiece"`, `"WordLevel"`, `its model is "WordLevel"`},
		{"WordPiece", `"BertNormalizer"`, `"NFKC"`, "BERT's own normaliser"},
		{"WordPiece", `"[CLS]", "special": true`, `"[CLS]"`, `added token "[CLS]"`},
		{"WordPiece", `"cls": ["[CLS]"`, `"cls": ["[GO]"`, `"[GO]", which is not among`},
		{"WordPiece", `"BertProcessing"`, `"TemplateProcessing"`, "a template for pairs"},
		{"WordPiece", `"sep": 9`, `"sep": ` + strconv.Itoa(1<<30), "a vocabulary of more than"},
		{"WordPiece", `"sep": 9`, `"": 9`, "piece 9 is empty"},
		{"BPE", `"o p"`, `"o q"`, "merge 0"},
		{"BPE", `"A":65,`, ``, "lacks the byte 65"},
		{"BPE", `"ByteLevel"`, `"Whitespace"`, "BPE other than RoBERTa's"},
		{"Unigram", `AAAAAA==`, `AQAAAA==`, "character map is damaged"},
		{"Unigram", `"unk_id": 2`, `"unk_id": 20`, "no piece for unknown text"},
	} {
		_, err := tokenizer.Pack([]byte(strings.Replace(small(t)[c.family], c.old, c.new, 1)))
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("with %s for %s: got %v, want %s", c.new, c.old, err, c.want)
		}
	}
}

// Whatever Pack accepts gives known ids, and ordered spans that cut no character.
func FuzzPackAndEncode(f *testing.F) {
	for _, published := range small(f) {
		f.Add([]byte(published), strings.Join(oddities, ""))
		f.Add([]byte(published), " open\xFF \xE4\xB8")
	}
	f.Fuzz(func(t *testing.T, published []byte, text string) {
		tables, err := tokenizer.Pack(published)
		if err != nil {
			return
		}
		previous := 0
		for _, token := range openTables(t, tables).Encode(text, math.MaxInt) {
			if token.ID >= tables.Size || token.Span[0] < previous || !token.Span.Within(len(text)) {
				t.Fatalf("%+v comes after byte %d", token, previous)
			}
			if utf8.ValidString(text) && !utf8.ValidString(text[token.Span[0]:token.Span[1]]) {
				t.Fatalf("%+v cuts a character", token)
			}
			previous = token.Span[0]
		}
	})
}
