package batch_test

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"golang.org/x/text/encoding/unicode"

	"github.com/spanseal/spanseal/host/batch"
	"github.com/spanseal/spanseal/host/record"
)

func read(r io.Reader) (jobs []string) {
	for job := range batch.Read(r) {
		if job.Err != nil {
			jobs = append(jobs, fmt.Sprintf("%d: %v", job.Line, job.Err))
		} else {
			jobs = append(jobs, fmt.Sprintf("%d %s", job.Line, job.Spec.Description))
		}
	}
	return jobs
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	const clean = "{\"description\": \"é😀\u2028?\"}\n\n{\"description\": \"上\"}\n"
	utf16 := func(order unicode.Endianness) string {
		text, _ := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(clean, "\n", "\r\n"))
		return text
	}
	for name, file := range map[string]string{
		"clean":        clean,
		"marked":       "\uFEFF" + clean,
		"joined":       strings.Replace(clean, "\n\n", "\n\n\uFEFF", 1),
		"CRLF":         strings.ReplaceAll(clean, "\n", "\r\n"),
		"padded":       strings.ReplaceAll(clean, "\n", " \t\n  "),
		"unterminated": strings.TrimSpace(clean),
		"UTF-16LE":     utf16(unicode.LittleEndian),
		"UTF-16BE":     utf16(unicode.BigEndian),
	} {
		if got := read(iotest.OneByteReader(strings.NewReader(file))); !slices.Equal(got, []string{"1 é😀\u2028?", "3 上"}) {
			t.Errorf("%s gives %q", name, got)
		}
	}
}

func TestBadLinesAreNumbered(t *testing.T) {
	file := strings.Join([]string{
		"What is this?", `{"description": "a"`, "{\"description\": \"caf\xe9\"}", `{"description": ""}`,
		`{"description": "` + strings.Repeat("x", 3*record.MaxSpecBytes) + `"}`, `{"description": "fine"}`, `{"desc`,
	}, "\n")
	got := read(io.MultiReader(strings.NewReader(file), iotest.ErrReader(errors.New("unplugged"))))
	want := []string{"1: it is not a JSON object", "2: malformed JSON", "3: it is not UTF-8", "4: the question is empty", "5: it is longer", "6 fine", "7: unplugged"}
	if !slices.EqualFunc(got, want, strings.HasPrefix) {
		t.Errorf("got %q", got)
	}
}

func FuzzRead(f *testing.F) {
	f.Add("{\"description\": \"a\"}\r\n\n[\n\xff\xfe{")
	f.Fuzz(func(t *testing.T, file string) {
		jobs, last := 0, 0
		for job := range batch.Read(strings.NewReader(file)) {
			if job.Line <= last || (job.Err == nil) == (job.Spec.ID == "") {
				t.Fatalf("after line %d comes %+v", last, job)
			}
			jobs, last = jobs+1, job.Line
		}
		if counted := batch.Count(strings.NewReader(file)); counted != jobs {
			t.Fatalf("%d jobs were counted as %d", jobs, counted)
		}
	})
}
