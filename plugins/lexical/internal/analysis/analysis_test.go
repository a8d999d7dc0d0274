package analysis

import (
	"cmp"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
	"pgregory.net/rapid"

	_ "github.com/spanseal/spanseal/plugins/internal/seeded"
)

func stems(text string) []string {
	var all []string
	for _, term := range Terms(text) {
		all = append(all, term.Stem)
	}
	return all
}

func TestTerms(t *testing.T) {
	for text, want := range map[string]string{
		"The company's p53, $19.90!":                       "the compani s p53 19 90",
		"caresses ponies agreed hopping hoping generously": "caress poni agre hop hope generous",
		"relational controlling deficiency yearly saying":  "relat control defici year say",
		"Straße CAFÉ ﬁle ｆｕｌｌ in\u00ADvoice CO₂ ٣":         "strass cafe file full invoic co2 3",
		"保存7年, ok": "保 保存 存 7 年 ok",
		"データ":      "テ\u3099ー ータ",
		"เก็บไว้":  "เก็ ก็บ บไ ไว้",
		"😀 — …":    "",
	} {
		if got := strings.Join(stems(text), " "); got != want {
			t.Errorf("%q gives %q, want %q", text, got, want)
		}
	}
}

func TestInflectionsMeet(t *testing.T) {
	for _, forms := range []string{
		"retain retained Retaining retains", "запись записи Записями", "αρχείο αρχεία ΑΡΧΕΊΩΝ",
		"سجل السجلات وَالسِّجِلّ", "लड़का लड़के लड़कों", "İZMİR izmir",
	} {
		if got := slices.Compact(stems(forms)); len(got) != 1 {
			t.Errorf("%q gives %q", forms, got)
		}
	}
}

func TestIrregularFormsMeetTheirVerb(t *testing.T) {
	regular := map[string]string{"becom": "become", "choos": "choose", "fli": "flies", "freez": "freeze", "mous": "mouse", "gentl": "gentle", "onli": "only", "earli": "early"}
	for form, stem := range irregularStems {
		base := cmp.Or(regular[stem], stem)
		if got := stems(form + " " + base); got[0] != stem || got[1] != stem {
			t.Errorf("%s and %s give %q", form, base, got)
		}
	}
}

func TestKinship(t *testing.T) {
	for _, c := range []struct {
		a, b string
		kin  bool
	}{
		{"unterlag", "unterlagen", true}, {"saklanir", "saklaniyor", true}, {"хран", "хранен", true},
		{"cat", "cats", false}, {"inte", "international", false}, {"дом", "домен", false}, {"abcd12", "abcd13", false},
	} {
		if got := Kinship(c.a, c.b); (got > 0) != c.kin || got != Kinship(c.b, c.a) || got >= 1 {
			t.Errorf("%s and %s: %v", c.a, c.b, got)
		}
	}
}

func TestComposedAndDecomposedAgree(t *testing.T) {
	letters := rapid.RuneFrom([]rune("aZ éÅñệİйЁάΐأآがパ한글क़日 "))
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringOf(letters).Draw(t, "text")
		if a, b := stems(norm.NFC.String(text)), stems(norm.NFD.String(text)); !slices.Equal(a, b) {
			t.Fatalf("%q and %q", a, b)
		}
	})
}

func FuzzTerms(f *testing.F) {
	f.Add("Ies eed yying é\u0301 日本 ـ والى ся \xff")
	f.Fuzz(func(t *testing.T, text string) {
		for _, term := range Terms(text) {
			if !term.Span.Within(len(text)) || !utf8.ValidString(text[term.Span[0]:term.Span[1]]) || !utf8.ValidString(term.Stem) {
				t.Fatalf("%+v", term)
			}
		}
	})
}

func TestWordsLeaveOutMarkup(t *testing.T) {
	const text = `See [the rule](http://a.b/c) <span class="x">now</span>&nbsp;{% page "y" %} at <port>, R&D; a < b (c)`
	var words []string
	for _, token := range AppendWords(nil, text) {
		words = append(words, token.In(text))
	}
	if got := strings.Join(words, " "); got != "See the rule now at port R D a b c" {
		t.Errorf("got %q", got)
	}
}
