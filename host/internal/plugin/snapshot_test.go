package plugin

import (
	"archive/zip"
	"bytes"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/spanseal/spanseal/host/record"
)

func folderOf(t testing.TB, names ...string) string {
	files := fstest.MapFS{}
	for _, name := range names {
		files[name] = &fstest.MapFile{Data: []byte("in " + name)}
	}
	dir := t.TempDir()
	if err := os.CopyFS(dir, files); err != nil {
		t.Fatal(err)
	}
	return dir
}

func TestSnapshotHoldsOnlyVisibleContent(t *testing.T) {
	dir := folderOf(t, "a.txt", "sub/é.txt", ".env", ".git/config", "artifacts/run")
	if err := os.Symlink(filepath.Join(folderOf(t, "private"), "private"), filepath.Join(dir, "link")); err != nil {
		t.Log("no links here:", err)
	}
	snapshot, err := Snapshot(dir, filepath.Join(dir, "artifacts"))
	if err != nil {
		t.Fatal(err)
	}
	if plain, _ := Snapshot(folderOf(t, "a.txt", "sub/é.txt")); !bytes.Equal(snapshot, plain) {
		t.Errorf("the snapshot holds more than the two files: %q", snapshot)
	}
	// Locks hold this digest, so it must not move with the version of Go.
	if got := record.Sum(snapshot); got != "c0fbe04c124babe88a8b71886c8060c9624270cca27532956d3bbef7902bcf77" {
		t.Errorf("the digest is %s", got)
	}
	files, err := openSnapshot(snapshot)
	if err != nil {
		t.Fatal(err)
	}
	if err := fstest.TestFS(files, "a.txt", "sub/é.txt"); err != nil {
		t.Error(err)
	}
	file, _ := files.Open("a.txt")
	if part, err := io.ReadAll(io.NewSectionReader(file.(io.ReaderAt), 3, 1)); err != nil || string(part) != "a" {
		t.Errorf("a ranged read gave %q, %v", part, err)
	}
}

func TestSnapshotRefuses(t *testing.T) {
	dir := folderOf(t, "large", "deep/"+strings.Repeat("d/", maxPathDepth)+"file")
	if err := os.Truncate(filepath.Join(dir, "large"), maxSnapshot+1); err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]string{".": "more than 20000 files or 256 MiB", "large": "it is a file", "absent": "absent", "deep": "32 levels"} {
		_, err := Snapshot(filepath.Join(dir, name))
		wantError(t, err, want)
	}
}

func archiveOf(t testing.TB, headers ...zip.FileHeader) []byte {
	var archive bytes.Buffer
	writer := zip.NewWriter(&archive)
	for _, header := range headers {
		if _, err := writer.CreateRaw(&header); err != nil {
			t.Fatal(err)
		}
	}
	writer.Close()
	return archive.Bytes()
}

func TestForgedSnapshotsAreRefused(t *testing.T) {
	link := zip.FileHeader{Name: "link"}
	link.SetMode(fs.ModeSymlink)
	many := make([]zip.FileHeader, 12*maxFiles)
	for i := range many {
		many[i].Name = strconv.Itoa(i)
	}
	for name, headers := range map[string][]zip.FileHeader{
		"escaping": {{Name: "../a"}}, "absolute": {{Name: "/a"}}, "repeated": {{Name: "a"}, {Name: "a"}}, "a link": {link},
		"compressed": {{Name: "a", Method: zip.Deflate}}, "overlong": {{Name: "a", UncompressedSize64: 1 << 40}},
		"too many": many[:maxFiles+1], "far too many": many,
	} {
		if _, err := openSnapshot(archiveOf(t, headers...)); err == nil {
			t.Errorf("%s: accepted", name)
		}
	}
}

func FuzzOpenSnapshot(f *testing.F) {
	snapshot, _ := Snapshot(folderOf(f, "a", "b/c"))
	f.Add(snapshot)
	f.Fuzz(func(t *testing.T, data []byte) {
		files, err := openSnapshot(data)
		if err != nil {
			return
		}
		_ = fs.WalkDir(files, ".", func(name string, _ fs.DirEntry, _ error) error {
			if content, _ := fs.ReadFile(files, name); len(content) > len(data) {
				t.Errorf("%s is larger than its archive", name)
			}
			return nil
		})
	})
}
