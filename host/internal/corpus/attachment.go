package corpus

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"strings"
	"sync"
	"unicode"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/internal/corpus/formats"
)

// The first three bound all that lies within one file of a corpus, at any depth.
// They decide what a corpus records, so they change only with its format.
const (
	maxAttachments = 1000
	maxDepth       = 8
	// maxAttached counts the attachments' bytes, and the text that they give.
	maxAttached = 2 * formats.MaxDocument

	maxStem, maxExtension = 200, 20
)

// attachment is a file within another. In this package, a "part" is a piece of a
// document in one shard.
type attachment struct {
	abi.Part
	// id is that of its document, and call the number of the range that gave it.
	id   string
	call int
}

// nameAttachments gives each an id of its own, directly below that of the file.
func nameAttachments(within string, attachments []attachment) {
	taken, repeats := map[string]bool{}, map[string]int{}
	for i := range attachments {
		stem, extension := safeName(attachments[i].Name)
		name := stem + extension
		for plain := name; taken[name]; {
			repeats[plain]++
			name = fmt.Sprintf("%s (%d)%s", stem, repeats[plain]+1, extension)
		}
		taken[name], attachments[i].id = true, within+"/"+name
	}
}

var repeatMark = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(` \(\d+\)`) })

// withoutRepeats returns an id as it would be had no name been repeated, which is
// what an operator excludes.
func withoutRepeats(id string) string { return repeatMark().ReplaceAllString(id, "") }

// safeName drops from a name, which its sender chose, the folders and whatever
// could disguise it on a screen.
func safeName(name string) (stem, extension string) {
	name = name[strings.LastIndexAny(name, `/\`)+1:]
	name = strings.Map(func(r rune) rune {
		if unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) {
			return -1
		}
		return r
	}, name)
	name = strings.TrimRight(name, ". ")
	extension = path.Ext(name)
	if len(extension) > maxExtension {
		extension = ""
	}
	stem = strings.TrimLeft(strings.TrimSuffix(name, extension), ". ")
	stem = strings.ToValidUTF8(stem[:min(len(stem), maxStem)], "")
	return cmp.Or(stem, "part"), extension
}
