// Guest is a plugin that tries out Go's standard library on the virtual WASI.
// Built as a command, it writes its input in upper case.
package main

import (
	"bytes"
	"crypto/rand"
	"io"
	"io/fs"
	"os"
	"runtime"
	"strconv"
	"time"
	"unsafe"
)

//go:wasmimport spanseal:host/v1 output_write
func outputWrite(data unsafe.Pointer, length uint32)

func give(text string) { outputWrite(unsafe.Pointer(unsafe.StringData(text)), uint32(len(text))) }

func main() {
	input, _ := io.ReadAll(os.Stdin)
	os.Stdout.Write(bytes.ToUpper(input))
	os.Stderr.WriteString("done\n")
}

//go:wasmexport random
func random() { give(rand.Text()) }

//go:wasmexport now
func now() { give(time.Now().UTC().Format(time.DateTime)) }

//go:wasmexport collect
func collect() { runtime.GC() }

//go:wasmexport sleep
func sleep() {
	start := time.Now()
	time.Sleep(time.Minute)
	give(time.Since(start).Round(time.Second).String())
}

//go:wasmexport print
func printLines() {
	os.Stdout.WriteString("one\ntw")
	os.Stderr.WriteString("bad \xff\n")
	os.Stdout.WriteString("o\nthree")
}

var heap [][]byte

//go:wasmexport hoard
func hoard() {
	for range 100 {
		heap = append(heap, bytes.Repeat([]byte{1}, 1<<20))
	}
	give(strconv.Itoa(len(heap)))
}

//go:wasmexport files
func files() {
	var report string
	note := func(text string, err error) {
		if err != nil {
			text = err.Error()
		}
		report += text + "\n"
	}
	data := os.DirFS("/data")
	fs.WalkDir(data, ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			text, err := fs.ReadFile(data, name)
			note(name+"="+string(text), err)
		}
		return err
	})
	file, _ := os.Open("/data/a.txt")
	part := make([]byte, 2)
	_, err := file.ReadAt(part, 1)
	note(string(part), err)
	file.Seek(-2, io.SeekEnd)
	part, err = io.ReadAll(file)
	note(string(part), err)
	info, err := file.Stat()
	note(info.ModTime().UTC().Format(time.DateOnly), err)

	_, err = os.Open("/data/missing")
	note("found", err)
	_, err = os.Open("/elsewhere")
	note("found", err)
	note("written", os.WriteFile("/data/a.txt", nil, 0o600))
	note("removed", os.Remove("/data/a.txt"))
	give(report)
}
