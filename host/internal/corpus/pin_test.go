package corpus

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/internal/blob"
	"github.com/spanseal/spanseal/host/internal/corpus/formats"
	"github.com/spanseal/spanseal/host/internal/hint"
	"github.com/spanseal/spanseal/host/internal/testkit/must"
	"github.com/spanseal/spanseal/host/record"
)

const (
	firstLine  = `{"id": "7", "title": "Ré", "text": " one\r\ntwo e\u0301", "source": "s", "metadata": {"b": 1.50, "a": 12345678901234567890}}`
	secondLine = "{\"id\": \"a\u2028b\", \"text\": \"日本語\"}"
	cleanLines = firstLine + "\n" + secondLine + "\n"
)

func utf16(order unicode.Endianness, text string) string {
	return must.Get(unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(text))
}

func TestLinesGiveTheirDocumentsUnchanged(t *testing.T) {
	s := files{"c.jsonl": cleanLines}.pin(t)
	if got := textOf(t, s, "7"); got != " one\r\ntwo e\u0301" {
		t.Errorf("text %q", got)
	}
	if got := textOf(t, s, "a\u2028b"); got != "日本語" {
		t.Errorf("text %q", got)
	}
	if d := must.Get(s.Document("7")); d.Title != "Ré" || d.Source != "s" || string(d.Metadata) != `{"a":12345678901234567890,"b":1.5}` {
		t.Errorf("document %+v", d)
	}
}

// A change here needs a new readerVersion, or old caches will give old snapshots.
func TestTheDigestIsStable(t *testing.T) {
	s := files{"c.jsonl": cleanLines, "a/b.md": "# T\n\ntext", "x.png": ""}.pin(t)
	if want := record.Digest("61be1e05974055efff083e2641056527a5103ba324a4b0a35e28f2933b264e5f"); s.Digest() != want {
		t.Errorf("digest %s, want %s", s.Digest(), want)
	}
}

func TestLinesAsPeopleSaveThem(t *testing.T) {
	want := files{"c.jsonl": cleanLines}.pin(t).Digest()
	for name, content := range (files{
		"bom.jsonl":      "\uFEFF" + cleanLines,
		"joined.jsonl":   "\uFEFF" + firstLine + "\n\uFEFF" + secondLine,
		"crlf.jsonl":     firstLine + "\r\n" + secondLine + "\r\n",
		"blank.jsonl":    "\n \t\n" + firstLine + "  \n\r\n" + secondLine + "\n\n",
		"reversed.jsonl": secondLine + "\n" + firstLine,
		"le.jsonl":       utf16(unicode.LittleEndian, cleanLines),
		"be.jsonl":       utf16(unicode.BigEndian, cleanLines),
		"number.jsonl":   strings.Replace(cleanLines, `"7"`, `7`, 1),
		"float.jsonl":    strings.Replace(cleanLines, `"7"`, `7.0`, 1),
		"beir.jsonl":     strings.ReplaceAll(cleanLines, `"id"`, `"_id"`),
		"names.jsonl":    strings.NewReplacer(`"id"`, `"id": "row", "doc_id"`, `"text"`, `"other": [{}], "contents"`).Replace(cleanLines),
		"nulls.jsonl":    strings.Replace(cleanLines, `"日本語"`, `"日本語", "title": null, "doc_id": null, "metadata": {}`, 1),
		"UPPER.JSONL":    cleanLines,
		"c.ndjson":       cleanLines,
	}) {
		dir := files{name: content}.write(t, t.TempDir())
		for _, path := range []string{dir, filepath.Join(dir, name)} {
			if got := pin(t, Source{Path: path}, Options{}).Digest(); got != want {
				t.Errorf("%s gives another corpus", path)
			}
		}
	}
}

func TestErrorsNameThePlaceAndTheFix(t *testing.T) {
	for line, want := range map[string]string{
		`{"id": "x", "text": "cut`:                    "line 3: malformed JSON",
		`{"id": "x", "text": "a", "text": "b"}`:       "duplicate",
		`{"id": "x", "text": "a"} {}`:                 "line 3: more follows",
		`[{"id": "x", "text": "a"}]`:                  "line 3: it is not a JSON object",
		`{"id": "x"}`:                                 `line 3: the object has no "text"`,
		`{"id": "x", "text": ["a"]}`:                  "line 3: the text is not a string",
		`{"id": "", "text": "a"}`:                     "line 3: the object needs",
		`{"text": "a"}`:                               "line 3: the object needs",
		"{\"id\": \"x\", \"text\": \"caf\xe9\"}":      "line 3: it is not UTF-8",
		`{"id": "x", "text": "a", "metadata": 1e999}`: "the number 1e999 is out of range",
		`{"id": 7, "text": "again"}`:                  `c.jsonl line 1 and `,
		`{"id": "note.txt", "text": "again"}`:         `two documents have the id "note.txt"`,
	} {
		dir := files{"c.jsonl": cleanLines + line, "note.txt": "x"}.write(t, t.TempDir())
		if !strings.Contains(line, "again") { // a folder would leave the file unread
			dir = filepath.Join(dir, "c.jsonl")
		}
		_, err := Pin(t.Context(), Source{Path: dir}, Options{Blobs: newStore(t)})
		if err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), "c.jsonl") || hint.Of(err) == "" {
			t.Errorf("%s: got %v, want %q and a hint", line, err, want)
		}
	}
	dir := t.TempDir()
	for want, source := range map[string]Source{
		"nowhere":            {Path: filepath.Join(dir, "nowhere")},
		`glob "[a"`:          {Path: dir, Exclude: []string{"[a"}},
		`encoding "klingon"`: {Path: dir, Encoding: "klingon"},
		"also where":         {Path: dir, Skip: []string{dir}},
	} {
		if _, err := Pin(t.Context(), source, Options{}); err == nil || !strings.Contains(err.Error(), want) || hint.Of(err) == "" {
			t.Errorf("got %v, want %q and a hint", err, want)
		}
	}
}

func TestTheFirstBadLineIsReported(t *testing.T) {
	good := `{"id": "x", "text": "` + strings.Repeat("a", 1000) + "\"}\n"
	dir := files{"c.jsonl": strings.Repeat(good, 500) + strings.Repeat("bad\n", 500_000)}.write(t, t.TempDir())
	if _, err := Pin(t.Context(), Source{Path: filepath.Join(dir, "c.jsonl")}, Options{Blobs: newStore(t)}); err == nil || !strings.Contains(err.Error(), "line 501:") {
		t.Errorf("got %v", err)
	}
}

func TestAFolderNamesWhatItDoesNotRead(t *testing.T) {
	dir := files{
		"a/Note.TXT": "\uFEFF kept\r\n", "wide.md": utf16(unicode.LittleEndian, "# Wide\n"), "empty.txt": "",
		"latin.txt": "caf\xe9", "zero.txt": "a\x00b", "photo.png": "x", "log.jsonl": `{"level": "info"}`, "logins.jsonl": `{"text": "user logged in"}`, "huge.txt": "",
	}.write(t, t.TempDir())
	must.OK(t, os.Truncate(filepath.Join(dir, "huge.txt"), formats.MaxDocument+1))
	s := pin(t, Source{Path: dir}, Options{})
	const want = "huge.txt=file_too_large latin.txt=unknown_encoding log.jsonl=not_documents logins.jsonl=not_documents photo.png=unsupported_file zero.txt=binary_file"
	if got := unreadOf(s); got != want || s.Listing().Documents != 3 {
		t.Errorf("%d documents, unread %s", s.Listing().Documents, got)
	}
	if got := textOf(t, s, "a/Note.TXT"); got != " kept\r\n" {
		t.Errorf("text %q", got)
	}
	if d := must.Get(s.Document("wide.md")); d.Source != "wide.md" || textOf(t, s, "wide.md") != "# Wide\n" {
		t.Errorf("document %+v", d)
	}
}

func TestAFileThatCannotBeOpenedIsNamed(t *testing.T) {
	if os.Geteuid() <= 0 {
		t.Skip("needs file permissions that bind")
	}
	dir := files{"a.txt": "a", "shut/b.txt": "b"}.write(t, t.TempDir())
	for _, name := range []string{"a.txt", "shut"} {
		must.OK(t, os.Chmod(filepath.Join(dir, name), 0))
		defer os.Chmod(filepath.Join(dir, name), 0o700) //nolint:errcheck // only helps the clean-up
	}
	if got := unreadOf(pin(t, Source{Path: dir}, Options{})); got != "a.txt=unreadable_file shut=unreadable_file" {
		t.Errorf("unread %s", got)
	}
}

func TestPrivateFilesStayOut(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs symbolic links")
	}
	top := files{
		"outside.txt": "secret", "c/doc.txt": "public", "c/.env": "secret", "c/.git/a.txt": "secret", "c/~$lock.txt": "secret",
		"c/artifacts/runs/a.txt": "secret", "c/drafts/a.txt": "secret",
	}.write(t, t.TempDir())
	dir := filepath.Join(top, "c")
	for name, target := range map[string]string{
		"in.txt": "doc.txt", "out.txt": "../outside.txt", "env.txt": ".env", "run.txt": "artifacts/runs/a.txt",
		"draft.txt": "drafts/a.txt", "up": "..", "loop": ".", "gone.txt": "nothing",
	} {
		must.OK(t, os.Symlink(target, filepath.Join(dir, name)))
	}
	t.Chdir(dir)
	var first record.Digest
	for _, path := range []string{".", dir, "../c/", "up/c"} {
		s := pin(t, Source{Path: path, Exclude: []string{"drafts"}, Skip: []string{"artifacts", "absent"}}, Options{})
		for _, digest := range s.Blobs() {
			if strings.Contains(string(must.Get(blob.Reader(s.source).ReadBlob(digest))), "secret") {
				t.Fatalf("%s: a private file was read", path)
			}
		}
		if first == "" {
			first = s.Digest()
		}
		if s.Digest() != first || textOf(t, s, "in.txt") != "public" || strings.Count(unreadOf(s), "link_not_followed") != 7 {
			t.Errorf("%s: digest %s, unread %s", path, s.Digest(), unreadOf(s))
		}
	}
}

func TestGlobs(t *testing.T) {
	names := []string{"a.md", "b.txt", "docs/C.MD", "docs/old/d.md", "old/e.txt"}
	dir := t.TempDir()
	for _, name := range names {
		files{name: "x"}.write(t, dir)
	}
	for want, source := range map[string]Source{
		"a.md docs/C.MD docs/old/d.md":       {Include: []string{"*.md"}},
		"a.md b.txt docs/C.MD":               {Exclude: []string{"old/"}},
		"a.md b.txt docs/C.MD docs/old/d.md": {Exclude: []string{"./old"}},
		"docs/C.MD":                          {Include: []string{"docs/**"}, Exclude: []string{"docs/old"}},
		"b.txt docs/C.MD docs/old/d.md":      {Include: []string{"docs", "/*.{txt,rst}"}},
	} {
		source.Path = dir
		s := pin(t, source, Options{})
		var got []string
		for _, name := range names {
			if _, err := s.Document(name); err == nil {
				got = append(got, name)
			}
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%+v: got %v, want %s", source, got, want)
		}
	}
}

func TestAnEmptyCorpusIsValid(t *testing.T) {
	s := files{}.pin(t)
	if _, err := s.Cut("a", abi.Span{}); !errors.Is(err, ErrNoDocument) || len(s.Shards()) != 0 || len(s.Blobs()) != 1 {
		t.Errorf("cut: %v; listing %+v", err, s.Listing())
	}
}

func TestPinStopsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	options := Options{Blobs: newStore(t), Progress: func(_, _ int64) { cancel() }}
	if _, err := Pin(ctx, Source{Path: files{"c.jsonl": cleanLines}.write(t, t.TempDir())}, options); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestTheCacheTrustsContentAlone(t *testing.T) {
	dir := files{"a.txt": "seven", "c.jsonl": cleanLines, "b.pages": "One."}.write(t, t.TempDir())
	cache, blobs, extractor := t.TempDir(), t.TempDir(), pager("")
	again := func(why string, wantRead bool) *Snapshot {
		t.Helper()
		read, complete := false, false
		s := pin(t, Source{Path: dir}, Options{Blobs: blob.NewStore(blobs), CacheDir: cache, Extractors: offer(&extractor.Extractor),
			Progress: func(done, total int64) { read, complete = true, done == total }})
		if read != wantRead || read != complete {
			t.Errorf("%s: read %t, to the end %t", why, read, complete)
		}
		return s
	}
	first := again("new", true)
	if again("unchanged", false).Digest() != first.Digest() {
		t.Error("the cache gives another snapshot")
	}

	path := filepath.Join(dir, "a.txt")
	modified := must.Get(os.Stat(path)).ModTime()
	files{"a.txt": "three"}.write(t, dir)
	must.OK(t, os.Chtimes(path, modified, modified))
	s := again("same size and time", true)
	if got := textOf(t, s, "a.txt"); got != "three" {
		t.Errorf("stale text %q", got)
	}

	shard := "sha256/" + string(s.Shards()[0])
	must.OK(t, os.Chmod(filepath.Join(blobs, shard), 0o600))
	files{shard: "damaged"}.write(t, blobs)
	again("damaged shard", true)

	for _, entry := range must.Get(filepath.Glob(filepath.Join(cache, "corpora", "*"))) {
		must.OK(t, os.WriteFile(entry, []byte(strings.Replace(string(must.Get(os.ReadFile(entry))), string(s.Digest()), string(first.Digest()), 1)), 0o600))
	}
	again("entry of another snapshot", true)
	again("mended", false)

	extractor = pager(" ")
	again("another extractor", true)
	cache = path
	again("unwritable cache", true)
}

func TestOneEditCostsOneExtraction(t *testing.T) {
	dir := files{"a.md": "# A\none", "b.md": "# B\ntwo", "c.pages": book(100, map[int]string{1: "# C", 70: "trap"}), "d.pages": "trap"}.write(t, t.TempDir())
	lines, pages := liner(), pager("\n")
	options := Options{Blobs: newStore(t), CacheDir: t.TempDir(), Extractors: offer(&lines.Extractor, &pages.Extractor)}
	pin(t, Source{Path: dir}, options)
	before := lines.calls.Load() + pages.calls.Load()
	files{"b.md": "# B\nthree"}.write(t, dir)
	edited := pin(t, Source{Path: dir}, options)
	if calls := lines.calls.Load() + pages.calls.Load() - before; calls != 1 {
		t.Errorf("one edit made %d calls", calls)
	}
	if fresh := pin(t, Source{Path: dir}, Options{Extractors: options.Extractors}); fresh.Digest() != edited.Digest() {
		t.Error("the cache changes the snapshot")
	}
}

func TestACorpusCanNameALegacyEncoding(t *testing.T) {
	dir := files{
		"old.txt": "\x93\xfa\x96\x7b", "old.csv": "a,\x93\xfa", "new.txt": "日本", "wide.txt": utf16(unicode.BigEndian, "日本"),
		"other.txt": "\x93", "marked.txt": "\uFEFF\x93\xfa", "m.mail": mail("Hello", "old.txt", "\x93\xfa"),
	}.write(t, t.TempDir())
	options := Options{Blobs: newStore(t), CacheDir: t.TempDir(), Extractors: offer(everything()...)}
	if unread := pin(t, Source{Path: dir}, options).Listing().Unread; len(unread) != 5 || !strings.Contains(unread[0].Message(), `option "encoding"`) {
		t.Errorf("without an encoding, unread %v", unread)
	}
	s := pin(t, Source{Path: dir, Encoding: "SJIS"}, options)
	for id, want := range map[string]string{"old.txt": "日本", "old.csv": "a,日", "new.txt": "日本", "wide.txt": "日本", "m.mail/old.txt": "日"} {
		if got := textOf(t, s, id); got != want {
			t.Errorf("%s has %q", id, got)
		}
	}
	if got := unreadOf(s); got != "marked.txt=unknown_encoding other.txt=unknown_encoding" {
		t.Errorf("unread %s", got)
	}
	must.OK(t, s.Reextract(t.Context(), everything()))
}
