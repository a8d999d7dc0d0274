package main

import (
	"archive/zip"
	"bytes"
	"fmt"
	"testing"
	"testing/fstest"
)

func TestZipKeepsNeitherModeNorTimeOfItsSource(t *testing.T) {
	files, err := gather(fstest.MapFS{"docs/a.md": {Data: []byte("a page"), Mode: 0o600}, "other.md": {}}, "top", "docs")
	if err != nil {
		t.Fatal(err)
	}
	archive, _ := files.zip()
	read, err := zip.NewReader(bytes.NewReader(archive), int64(len(archive)))
	if err != nil {
		t.Fatal(err)
	}
	got := ""
	for _, file := range read.File {
		got += fmt.Sprintln(file.Name, file.Mode(), file.Modified.Year(), file.UncompressedSize64)
	}
	if got != "top/ drwxr-xr-x 1980 0\ntop/docs/ drwxr-xr-x 1980 0\ntop/docs/a.md -rw-r--r-- 1980 6\n" {
		t.Error(got)
	}
}

func TestPythonVersion(t *testing.T) {
	for version, want := range map[string]string{
		"v1.2.3": "1.2.3", "v1.2.3-rc.1": "1.2.3-rc.1", "v1.2.3-4-g80d83d1-dirty": "1.2.3+4-g80d83d1-dirty",
		"v1.2.3-beta2-4-g80d83d1": "1.2.3-beta2+4-g80d83d1", "8083411": "0+8083411", "80d83d1-dirty": "0+80d83d1-dirty",
	} {
		if got := pythonVersion(version); got != want {
			t.Errorf("%s became %s, want %s", version, got, want)
		}
	}
}
