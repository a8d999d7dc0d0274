package analysis

import (
	"os"
	"path/filepath"
	"testing"
	"unicode/utf8"

	"github.com/blevesearch/snowballstem"
	"github.com/blevesearch/snowballstem/english"

	"github.com/spanseal/spanseal/plugins/needs"
)

func TestEnglishStemsAreSnowballs(t *testing.T) {
	text, err := os.ReadFile(filepath.Join(needs.Data(t, "scifact"), "corpus.jsonl"))
	if err != nil {
		t.Fatal(err)
	}
	seen := map[string]bool{"andes": true} // an exception of Snowball's that we do without
	for _, token := range AppendTokens(nil, string(text)) {
		word := string(AppendFold(nil, string(text[token.Start:token.End])))
		if seen[word] || irregularStems[word] != "" || utf8.RuneCountInString(word) < len(word) {
			continue
		}
		seen[word] = true
		snowball := snowballstem.NewEnv(word)
		english.Stem(snowball)
		if got := string(Stem([]byte(word))); got != snowball.Current() {
			t.Errorf("%s gives %s, not %s", word, got, snowball.Current())
		}
	}
	if len(seen) < 30_000 {
		t.Errorf("only %d words were compared", len(seen))
	}
}
