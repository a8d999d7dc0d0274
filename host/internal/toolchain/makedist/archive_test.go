package main

import (
	"archive/zip"
	"bytes"
	"reflect"
	"testing"
)

func TestZipHoldsItsEntries(t *testing.T) {
	want := []entry{{"top/docs/a.md", 0o644, []byte("a page")}, {"top/spanseal.exe", 0o755, []byte("a program")}}
	archive, err := writeZip(want)
	if err != nil {
		t.Fatal(err)
	}
	files, err := zip.NewReader(bytes.NewReader(archive), int64(len(archive)))
	if err != nil {
		t.Fatal(err)
	}
	if got, err := readEntries(files, "top", "top/spanseal.exe"); !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, %v", got, err)
	}
}
