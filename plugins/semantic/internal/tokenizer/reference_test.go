package tokenizer_test

import (
	"bytes"
	"encoding/json"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/spanseal/spanseal/plugins/needs"
	"github.com/spanseal/spanseal/plugins/semantic/internal/model"
	"github.com/spanseal/spanseal/plugins/semantic/internal/modeltest"
)

// One model of each family.
var families = map[string]string{
	"WordPiece": modeltest.English[model.Embedder],
	"BPE":       modeltest.English[model.Judge],
	"Unigram":   modeltest.Multilingual[model.Reranker],
}

// oddities are joined at random, to meet each rule beside each other.
var oddities = []string{
	" ", "  ", "\n", "\r\n", "\t", "\u00A0", "\u2003", "\u3000", "\u200B", "\u200D", "\u00AD", "\uFEFF", "\uFFFD", "\x00", "\x7F", "\u0085",
	"a", "The", "unbelievably", "DON'T", "we're", "'s", "it’s", "19.90", "€5", "$", "^", "—", "…", "##", "_", "▁", "(", "?!",
	"café", "cafe\u0301", "Ångström", "İ", "ß", "ΟΔΟΣ", "ǅ", "ﬁ", "½", "²", "Ｆｕｌｌ", "™", "ｶﾞ", "が", "한국어", "中文", "𠀀", "﨑",
	"Привет", "й", "مَرْحَبًا", "ﷺ", "नमस्ते", "น้ำ", "Việt", "😀", "❤️", "👨‍👩‍👧", "🇳🇴", "\uE000", strings.Repeat("x", 120),
}

// paragraphs returns those of XQuAD in a language.
func paragraphs(t *testing.T, language string) (texts []string) {
	file, err := os.Open(filepath.Join(needs.Data(t, "xquad"), language, "corpus.jsonl"))
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	for decoder := json.NewDecoder(file); decoder.More(); {
		var document struct{ Text string }
		if err := decoder.Decode(&document); err != nil {
			t.Fatal(err)
		}
		texts = append(texts, strings.Split(strings.TrimSpace(document.Text), "\n\n")...)
	}
	return texts
}

func TestIDsAreThoseOfTheTokenizersLibrary(t *testing.T) {
	if exec.Command("python3", "-c", "import tokenizers").Run() != nil {
		needs.Missing(t, "Python with the package tokenizers")
	}
	var inputs [][]string
	for _, language := range []string{"en", "de", "ru", "ar", "zh"} {
		for _, text := range paragraphs(t, language) {
			inputs = append(inputs, []string{text})
		}
	}
	random := rand.New(rand.NewPCG(1, 2))
	odd := func() (text string) {
		for range 1 + random.IntN(6) {
			text += oddities[random.IntN(len(oddities))]
		}
		return text
	}
	for range 2000 {
		inputs = append(inputs, []string{odd(), odd()})
	}
	encoded, _ := json.Marshal(inputs)
	for family, name := range families {
		t.Run(family, func(t *testing.T) {
			python := exec.Command("python3", "testdata/reference.py", modeltest.Path(t, name, "tokenizer.json"))
			python.Stdin, python.Stderr = bytes.NewReader(encoded), os.Stderr
			output, err := python.Output()
			var want [][]int
			if err != nil || json.Unmarshal(output, &want) != nil || len(want) != len(inputs) {
				t.Fatalf("the reference failed: %v", err)
			}
			tok := open(t, modeltest.Read(t, name, "tokenizer.json"))
			wrong := 0
			for i, texts := range inputs {
				got := tok.Single(texts[0], math.MaxInt)
				if len(texts) == 2 {
					got = tok.Pair(tok.Encode(texts[0], math.MaxInt), tok.Encode(texts[1], math.MaxInt), math.MaxInt)
				}
				if !slices.Equal(ids(got.Tokens), want[i]) {
					t.Errorf("%+.80q:\n got %.300s\nwant %.300s", texts, spell(ids(got.Tokens)), spell(want[i]))
					if wrong++; wrong == 8 {
						return
					}
				}
			}
		})
	}
}

func spell(ids []int) []byte {
	spelled, _ := json.Marshal(ids)
	return spelled
}

func TestFamiliarityTellsTheLanguagesOfAVocabulary(t *testing.T) {
	for family, name := range families {
		tok := open(t, modeltest.Read(t, name, "tokenizer.json"))
		for _, language := range []string{"en", "de", "ru", "ar", "zh"} {
			texts := paragraphs(t, language)
			wrong := 0
			for _, text := range texts {
				if known := language == "en" || family == "Unigram"; tok.Familiarity(text) >= 0.5 != known {
					wrong++
				}
			}
			if wrong > len(texts)/50 {
				t.Errorf("%s is wrong about %d of %d paragraphs in %s", family, wrong, len(texts), language)
			}
		}
	}
}
