package main

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"
)

// Whatever is taken for a title, a head or a band, no cell may be lost.
func TestEveryCellOfASheetIsInItsText(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 2000 {
		var lines, values []string
		merges, width := "", 1+random.IntN(7)
		for row := range 1 + random.IntN(9) {
			cells, filled := make([]string, width), random.IntN(5)
			for column := 0; column < width; column++ {
				if random.IntN(4) >= filled {
					continue
				}
				value := fmt.Sprintf([]string{"w%d.", "w%d:", "%dw", "w%dw"}[random.IntN(4)], 100+len(values))
				cells[column], values = []string{"", "", "*"}[random.IntN(3)]+value, append(values, value)
				if across := random.IntN(12); across < 3 {
					merges += fmt.Sprintf(`<mergeCell ref="%c%d:%c%[2]d"/>`, 'A'+column, row+1, 'A'+column+across)
					column += across
				}
			}
			lines = append(lines, strings.Join(cells, "|")+"|")
		}
		sheet := strings.Join(lines, "\n")
		picture := open(t, workbook("", grid(sheet)+"<mergeCells>"+merges+"</mergeCells>", nil)).picture(t)
		for _, value := range values {
			if !strings.Contains(picture, value) {
				t.Fatalf("%s is lost from\n%s\n%s\nwhich gives\n%s", value, sheet, merges, picture)
			}
		}
	}
}

// A fuzzer that changes bytes seldom keeps XML well formed, so this changes values.
func TestOddAttributesDoNoHarm(t *testing.T) {
	attribute := regexp.MustCompile(`="[^"]*"`)
	odd := []string{"", "0", "1", "-1", "2", "9", "11", "70000", "2147483647", "-2147483648", "true", "A1:XFD9", "%9é"}
	for name := range samples {
		random := rand.New(rand.NewPCG(1, 1))
		all := unzip(t, fixture(t, "made/"+name))
		for range 15 {
			changed := maps.Clone(all)
			for _, entry := range []string{samples[name], "word/numbering.xml", "xl/styles.xml", "ppt/slides/slide4.xml"} {
				changed[entry] = attribute.ReplaceAllStringFunc(all[entry], func(value string) string {
					if random.IntN(20) > 0 {
						return value
					}
					return `="` + odd[random.IntN(len(odd))] + `"`
				})
			}
			checkWellFormed(t, changed.zip())
		}
	}
}
