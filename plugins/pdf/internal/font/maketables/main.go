// Command maketables writes the tables of package font from Adobe's, as Debian's
// packages aglfn and poppler-data install them. Run it in that package's folder:
//
//	go run ./maketables /usr/share/aglfn/glyphlist.txt /usr/share/poppler/cMap
package main

import (
	"bytes"
	"compress/flate"
	"encoding/binary"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spanseal/spanseal/plugins/pdf/internal/cmap"
)

func main() {
	if len(os.Args) != 3 {
		log.Fatal("name glyphlist.txt and the folder of character maps")
	}
	lines := strings.Split(strings.TrimSpace(string(must(os.ReadFile(os.Args[1])))), "\n")
	lines = slices.DeleteFunc(lines, func(line string) bool { return strings.HasPrefix(line, "#") })
	write("names", []byte(strings.Join(lines, "\n")))

	for _, collection := range []string{"CNS1", "GB1", "Japan1", "Korea1"} {
		name := "Adobe-" + collection
		toUnicode := cmap.Parse(must(os.ReadFile(filepath.Join(os.Args[2], name, name+"-UCS2"))))
		var table []byte
		for id := range uint32(1 << 15) {
			text, _ := toUnicode.Text(id)
			table = binary.AppendUvarint(table, uint64(len(text)))
			table = append(table, text...)
		}
		write(collection, table)
	}
}

func write(name string, data []byte) {
	var packed bytes.Buffer
	w := must(flate.NewWriter(&packed, flate.BestCompression))
	must(w.Write(data))
	must(0, w.Close())
	must(0, os.WriteFile(filepath.Join("tables", name+".deflate"), packed.Bytes(), 0o666))
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}
