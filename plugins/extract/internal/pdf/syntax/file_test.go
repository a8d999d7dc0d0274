package syntax

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"testing"
)

func fixtures(t testing.TB) map[string][]byte {
	paths, _ := filepath.Glob("testdata/*.pdf")
	files := map[string][]byte{}
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		files[filepath.Base(path)] = data
	}
	if len(files) == 0 {
		t.Fatal("no fixtures")
	}
	return files
}

func open(t *testing.T, data []byte) *File {
	t.Helper()
	f, err := Open(data)
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func firstPage(f *File) string {
	for _, kid := range f.Array(f.Pages()["Kids"]) {
		if content, whole := f.Stream(f.Dict(kid)["Contents"]); whole {
			return strings.TrimSpace(string(content))
		}
	}
	return ""
}

func TestEveryLayoutAndCipherSurvivesDamage(t *testing.T) {
	replace := func(pattern, with string) func([]byte) []byte {
		return func(data []byte) []byte { return regexp.MustCompile(pattern).ReplaceAll(data, []byte(with)) }
	}
	for damage, apply := range map[string]func([]byte) []byte{
		"none":          bytes.Clone,
		"a preamble":    replace(`^%PDF`, "Content-Type: application/pdf\r\n\r\n%PDF"),
		"moved objects": replace(`endobj\n`, "endobj\n\n\n\n"),
		"no startxref":  replace(`startxref`, ""),
		"no endobj":     replace(`endobj`, "      "),
		"wrong lengths": replace(`/Length \d\d /F`, "/Length  3 /F"),
		"a wrong root":  replace(`/Root \d`, "/Root 0"),
	} {
		for name, data := range fixtures(t) {
			t.Run(name+" with "+damage, func(t *testing.T) {
				if name == "locked.pdf" {
					if _, err := Open(apply(data)); !errors.Is(err, errLocked) {
						t.Fatal(err)
					}
					return
				}
				f := open(t, apply(data))
				if page, title := firstPage(f), f.Bytes(f.Info()["Title"]); page != "BT ET" || string(title) != "Archive policy" {
					t.Errorf("page %q, title %q", page, title)
				}
				if damage == "none" && f.salvage != nil {
					t.Error("a sound file was searched")
				}
			})
		}
	}
}

// writer builds a file, a section at a time.
type writer struct {
	bytes.Buffer
	table string
	prev  int
}

func newWriter() *writer {
	w := &writer{}
	w.WriteString("%PDF-1.7\n")
	return w
}

func (w *writer) add(number int, body string) {
	w.table += fmt.Sprintf("%d 1\n%010d 00000 n \n", number, w.Len())
	fmt.Fprintf(w, "%d 0 obj\n%s\nendobj\n", number, body)
}

func (w *writer) remove(number int) { w.table += fmt.Sprintf("%d 1\n0000000000 00001 f \n", number) }

func (w *writer) close(trailer string) []byte {
	start := w.Len()
	fmt.Fprintf(w, "xref\n%strailer\n<</Root 1 0 R/Prev %d %s>>\nstartxref\n%d\n%%%%EOF\n", w.table, w.prev, trailer, start)
	w.table, w.prev = "", start
	return bytes.Clone(w.Bytes())
}

func streamOf(dict, content string) string {
	return fmt.Sprintf("<<%s/Length %d>>stream\r\n%s\nendstream", dict, len(content), content)
}

func TestTheLatestVersionOfAnObjectCounts(t *testing.T) {
	w := newWriter()
	w.add(2, "/Old")
	w.add(3, "/Deleted")
	w.add(4, streamOf("/Type/ObjStm/N 2/First 8", "5 0 6 4 /Old/Kept"))
	w.close("")
	w.add(2, "/New")
	w.add(5, "/New")
	w.remove(3)
	w.add(7, streamOf("", "2 0 obj /Attached endobj"))
	w.remove(6)
	hidden := w.Len()
	w.add(8, streamOf("/Type/XRef/W[1 1 1]/Index[6 1]", "\x02\x04\x01"))
	data := w.close(fmt.Sprint("/XRefStm ", hidden))

	names := func(f *File) []string { return []string{f.Name(Ref(2)), f.Name(Ref(5)), f.Name(Ref(6))} }
	sound, damaged := open(t, data), open(t, append(bytes.Clone(data), "startxref 1"...))
	if want := []string{"New", "New", "Kept"}; !reflect.DeepEqual(names(sound), want) || sound.salvage != nil || !reflect.DeepEqual(names(damaged), want) {
		t.Errorf("got %q, and with no index %q", names(sound), names(damaged))
	}
	if sound.Name(Ref(3)) != "" || sound.Name(Ref(9)) != "" || sound.Losses() != 0 {
		t.Errorf("a deleted object is %q, with %d losses", sound.Name(Ref(3)), sound.Losses())
	}
	if damaged = open(t, bytes.Replace(data, []byte("7 0 obj"), []byte("7 0 ..."), 1)); damaged.Dict(Ref(7)) != nil || damaged.Losses() != 1 {
		t.Errorf("a lost object is %v, with %d losses", damaged.Dict(Ref(7)), damaged.Losses())
	}
}

func TestObjects(t *testing.T) {
	for text, want := range map[string]Object{
		`[1 2 3 0 R -.5 +4. 6 7.5 true null]`:           Array{1.0, 2.0, Ref(3), -0.5, 4.0, 6.0, 7.5, true, nil},
		"<</A#20b/c#/D[]%note\r/E<</F<4 1>>>/G(a(b))>>": Dict{"A b": name("c#"), "D": Array{}, "E": Dict{"F": "A"}, "G": "a(b)"},
		`<</A 1 stray /B>>`:                             Dict{"A": 1.0, "B": nil},
		`<</Unclosed [1`:                                Dict{"Unclosed": Array{1.0}},
		`2 0 R`:                                         nil, // itself
	} {
		w := newWriter()
		w.add(2, text)
		if got := open(t, w.close("")).resolve(Ref(2)); !reflect.DeepEqual(got, want) {
			t.Errorf("%s gives %#v", text, got)
		}
	}
}

// FuzzFile holds that every object of any file can be asked for, with no panic
// or endless loop, and that no stream passes its limit.
func FuzzFile(f *testing.F) {
	for _, data := range fixtures(f) {
		f.Add(data)
	}
	w := newWriter()
	w.add(1, "<</Length 1 0 R/Filter[/AHx/RL/A85/Crypt]>>stream\n017A7A80>\nendstream")
	w.add(2, streamOf("/Type/ObjStm/First 3 0 R", "3 0 4"))
	w.add(4, streamOf("/Filter/LZW/DecodeParms<</Predictor 12/Columns 3/Colors 1>>", "\x80\x0B\x60\x50\x22\x0C\x0C\x85\x01"))
	w.add(5, strings.Repeat("[", 2*maxNesting))
	f.Add(w.close(""))
	f.Fuzz(func(t *testing.T, data []byte) {
		for s := NewScanner(data); s.Next() != nil; {
			s.SkipImage()
		}
		file, err := Open(data)
		if err != nil {
			return
		}
		firstPage(file)
		for ref := range Ref(12) {
			if content, _ := file.Stream(ref); len(content) > max(MaxStream, len(data)) {
				t.Fatalf("object %d has %d bytes", ref, len(content))
			}
		}
	})
}
