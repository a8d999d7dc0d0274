package font

import (
	"cmp"
	"slices"
	"sort"
	"strings"
	"sync"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/japanese"
	"golang.org/x/text/encoding/korean"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/traditionalchinese"
	"golang.org/x/text/encoding/unicode"

	"github.com/spanseal/spanseal/plugins/pdf/internal/cmap"
	"github.com/spanseal/spanseal/plugins/pdf/internal/object"
)

// loadComposite loads a font whose codes stand for character ids.
func (f *Font) loadComposite(dict, descendant object.Value) {
	embedded, _ := dict.Get("Encoding").Bytes() // it is more often a name
	f.codes, f.symbols = cmap.Parse(embedded), symbolsOf(baseName(dict))
	name := cmp.Or(dict.Get("Encoding").Name(), f.codes.Uses)
	f.Vertical = strings.HasSuffix(name, "-V") || dict.Get("Encoding").Get("WMode").Int() == 1
	if name != "" && !strings.HasPrefix(name, "Identity") {
		f.loadCharacterSet(name)
		return
	}

	widths, usual := widthRuns(descendant.Get("W").List()), 1000.0
	if given := descendant.Get("DW"); given.Exists() {
		usual = given.Number()
	}
	f.width = func(code uint32, _ string) float64 {
		id := int(f.codes.ID(code))
		i := sort.Search(len(widths), func(i int) bool { return widths[i].first > id }) - 1
		if i < 0 || id > widths[i].last {
			return usual / 1000
		}
		return widths[i].widths[min(id-widths[i].first, len(widths[i].widths)-1)] / 1000
	}

	collection := collections[descendant.Get("CIDSystemInfo").Get("Ordering").Raw()]
	program := sync.OnceValue(func() *trueType { return loadTrueType(descendant.Get("FontDescriptor")) })
	glyphs := sync.OnceValue(func() []byte {
		table, _ := descendant.Get("CIDToGIDMap").Bytes() // without one, an id is its glyph
		return table
	})
	f.own = func(code []byte) string {
		id := int(f.codes.ID(cmap.Code(code)))
		switch {
		case collection != nil && id < len(collection()):
			return collection()[id]
		case glyphs() == nil:
			return program().textOfGlyph(uint32(id))
		case 2*id+2 <= len(glyphs()):
			return program().textOfGlyph(cmap.Code(glyphs()[2*id:][:2]))
		}
		return ""
	}
}

// loadCharacterSet serves the named maps, whose codes are those of a character set.
func (f *Font) loadCharacterSet(name string) {
	var set encoding.Encoding
	single := []cmap.Space{{Low: []byte{0}, High: []byte{0x80}}}
	switch {
	case containsAny(name, "UCS2", "UTF16"):
		set, single = unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM), nil
		f.codes.Spaces = []cmap.Space{{Low: []byte{0xD8, 0, 0xDC, 0}, High: []byte{0xDB, 0xFF, 0xDF, 0xFF}}}
	case containsAny(name, "UTF"):
	case containsAny(name, "RKSJ"):
		set, single = japanese.ShiftJIS, append(single, cmap.Space{Low: []byte{0xA0}, High: []byte{0xDF}})
	case containsAny(name, "GB"):
		set = simplifiedchinese.GB18030
	case containsAny(name, "B5"):
		set = traditionalchinese.Big5
	case containsAny(name, "KSC"):
		set = korean.EUCKR
	case strings.HasPrefix(name, "EUC"):
		set = japanese.EUCJP
	}
	f.codes.Spaces = append(f.codes.Spaces, single...)
	f.own = func(code []byte) string {
		if set == nil {
			return ""
		}
		text, _ := set.NewDecoder().Bytes(code) // what it cannot decode becomes U+FFFD
		return string(text)
	}
	// Widths go by character id, for which the file holds no map.
	f.width = func(_ uint32, text string) float64 {
		if len(text) == 1 {
			return 0.5
		}
		return 1
	}
}

// widthRun gives the widths of consecutive ids: one each, or one for all.
type widthRun struct {
	first, last int
	widths      []float64
}

func widthRuns(list []object.Value) (runs []widthRun) {
	for len(list) >= 2 {
		first := list[0].Int()
		if widths := list[1].Numbers(); len(widths) > 0 {
			runs, list = append(runs, widthRun{first, first + len(widths) - 1, widths}), list[2:]
		} else if len(list) >= 3 && list[1].Int() >= first {
			runs, list = append(runs, widthRun{first, list[1].Int(), []float64{list[2].Number()}}), list[3:]
		} else {
			list = list[2:]
		}
	}
	slices.SortStableFunc(runs, func(a, b widthRun) int { return a.first - b.first })
	return runs
}
