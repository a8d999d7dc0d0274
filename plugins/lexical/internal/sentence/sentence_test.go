package sentence

import (
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

func TestSplit(t *testing.T) {
	// Each sentence stands between ‹ and ›.
	for _, marked := range []string{
		"  ‹One is here.› ‹Is two?›\r\n‹Three!›  ",
		"\ufeff‹Dr. Smith met J. R. Jones in the U.S. Senate on Jan. 5.› ‹They paid $19.90, i.e. too much.›",
		"‹Vans are serviced every 15,000 km.› ‹Drivers take 5 mg.› ‹Das kostet 5 Mrd. Euro.›",
		"‹Take vitamin D.› ‹The dose is approx. three drops (see Fig. 2).› ‹p53 is lost.›",
		"‹He said \"Stop.\"› ‹She left.[3]› ‹See example.org.› ‹Done›",
		"‹Am 3. Mai kam z.B. Prof. Weber.› ‹Er blieb.›",
		"‹Он родился в 1799 г. в Москве.› ‹А. С. Пушкин жил там.›",
		"‹记录保存七年。›‹“真的吗？”›‹是的！›",
		"‹هل هذا صحيح؟› ‹نعم هو كذلك.› ‹यह सच है।› ‹हाँ।›",
		"‹records are kept.› ‹backups are not.›",
		"# ‹Retention. A policy›\n‹Records are kept.›\n\n- ‹First item›\n- ‹Second item.› ‹More of it.›\n1. ‹Third›\n",
		"‹Title›\n=====\n‹Text.›\n\n---\n> ‹Quoted words\n> go on.›",
		"‹| Kind | Years |›\r\n|---|--:|\r\n‹| Tax. Audit | 7 |›\r\n",
		"‹Customer records that were collected before the merger are not\r\nKept by the\r\nUnited States office.› ‹Others are.›",
		"‹Retention policy›\n‹Owner: Legal›\n‹Records are kept seven years.›",
		"```go\n‹x := 1›\n```\n",
		"‹Cafe\u0301 opens.› ‹E\u0301lan shuts.›",
		"‹-v, --verbose\n    Say more.› ‹It is slow.›\n‹-q›\n‹--quiet›",
		"‹The only format is\n[`bcrypt`](https://example.org/bcrypt).›",
		"‹Sign | Meaning›\n--- | ---\n‹`*` | any›\n‹`?` | one›",
		" \n- \n",
	} {
		text := strings.NewReplacer("‹", "", "›", "").Replace(marked)
		var want, got []string
		for _, piece := range strings.Split(marked, "‹")[1:] {
			sentence, _, _ := strings.Cut(piece, "›")
			want = append(want, sentence)
		}
		for _, span := range Split(text) {
			got = append(got, text[span[0]:span[1]])
		}
		if !slices.Equal(got, want) {
			t.Errorf("got  %q\nwant %q", got, want)
		}
	}
}

func FuzzSplit(f *testing.F) {
	f.Add("# A\n- b. C.[1] \"D?\" 日本。\n| e |\n> \xff")
	f.Fuzz(func(t *testing.T, text string) {
		end := 0
		for _, span := range Split(text) {
			if span[0] < end || !span.Within(len(text)) {
				t.Fatalf("span %v after %d in %d bytes", span, end, len(text))
			}
			if utf8.ValidString(text) && !utf8.ValidString(text[span[0]:span[1]]) {
				t.Fatalf("span %v cuts a character", span)
			}
			end = span[1]
		}
	})
}
