package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"io/fs"
	"path"
	"testing/fstest"
	"time"
)

// epoch is the time of every file in a release, and the earliest that zip holds.
var epoch = time.Date(1980, 1, 1, 0, 0, 0, 0, time.UTC)

// tree is files, less all that depends on who built them and when.
type tree struct{ fstest.MapFS }

func (t tree) put(name string, mode fs.FileMode, data []byte) {
	t.MapFS[name] = &fstest.MapFile{Data: data, Mode: mode, ModTime: epoch}
	if parent := path.Dir(name); parent != "." {
		t.put(parent, fs.ModeDir|0o755, nil)
	}
}

// gather returns files and folders of a source, at the same paths under top.
func gather(source fs.FS, top string, paths ...string) (t tree, err error) {
	t = tree{fstest.MapFS{}}
	for _, start := range paths {
		err = errors.Join(err, fs.WalkDir(source, start, func(name string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() {
				return err
			}
			data, err := fs.ReadFile(source, name)
			t.put(path.Join(top, name), 0o644, data)
			return err
		}))
	}
	return t, err
}

func (t tree) tar() ([]byte, error) {
	var out bytes.Buffer
	compressor := gzip.NewWriter(&out)
	archive := tar.NewWriter(compressor)
	err := errors.Join(archive.AddFS(t), archive.Close(), compressor.Close())
	return out.Bytes(), err
}

func (t tree) zip() ([]byte, error) {
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	err := errors.Join(archive.AddFS(t), archive.Close())
	return out.Bytes(), err
}
