package record

import (
	"bufio"
	"bytes"
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"sync/atomic"

	"github.com/spanseal/spanseal/host/internal/parallel"
)

// MaxRunBytes bounds the files of a run that are read into memory, together.
const MaxRunBytes = 512 << 20

// FileError says which file of a run cannot be read, and why.
type FileError struct {
	Path string
	Err  error
}

func (e *FileError) Error() string { return e.Path + ": " + e.Err.Error() }
func (e *FileError) Unwrap() error { return e.Err }

// ReadRun reads a run from its folder, on all cores. Every error is a
// [*FileError]. That the files agree with each other is for verification to show.
func ReadRun(folder fs.FS) (*Run, error) {
	r := &runReader{folder: folder, run: &Run{Texts: map[Digest]string{}}}
	// A long run's plan is one long line, which only one core can read.
	models := make(chan error)
	go func() { models <- r.models() }()
	err := r.open(TraceFile, r.trace)
	if err == nil {
		err = r.texts()
	}
	if err := cmp.Or(<-models, err); err != nil {
		return nil, err
	}
	return r.run, nil
}

// runReader reads the files of a run within one allowance.
type runReader struct {
	folder fs.FS
	run    *Run
	opened atomic.Int64 // bytes
}

func (r *runReader) models() error {
	run := r.run
	for _, file := range []struct {
		path  string
		model any
	}{{MetaFile, &run.Meta}, {SpecFile, &run.Spec}, {PlanFile, &run.Plan}, {VerifyFile, &run.Verification}} {
		if err := r.read(file.path, func(text []byte) error { return decodeLine(text, file.model) }); err != nil {
			return err
		}
	}
	return r.read(FingerprintFile, func(text []byte) error {
		if string(text) != string(run.Meta.Fingerprint)+"\n" {
			return fmt.Errorf("it should hold %s, as %s does", run.Meta.Fingerprint, MetaFile)
		}
		return nil
	})
}

// trace decodes a block of lines at a time, so that the text is never held whole.
func (r *runReader) trace(file io.Reader, size int64) error {
	if size == 0 {
		return errors.New("it is empty")
	}
	sum := sha256.New()
	scanner := bufio.NewScanner(io.TeeReader(file, sum))
	scanner.Buffer(make([]byte, min(size+1, blockSize)), MaxRunBytes+1)
	scanner.Split(wholeLines)
	blocks, err := parallel.Map(func(yield func(block) bool) {
		for first := 1; scanner.Scan() && yield(block{first, bytes.Clone(scanner.Bytes())}); {
			first += bytes.Count(scanner.Bytes(), []byte("\n"))
		}
	}, r.events)
	r.run.Trace.Events, r.run.fingerprint = slices.Concat(blocks...), inHex(sum.Sum(nil))
	return cmp.Or(scanner.Err(), err)
}

// block is lines of a trace, with the number of the first.
type block struct {
	first int
	text  []byte
}

// blockSize is how much text is worth handing to another core.
const blockSize = 256 << 10

// wholeLines is a [bufio.SplitFunc] that takes as many lines as have been read.
func wholeLines(text []byte, atEnd bool) (int, []byte, error) {
	if !atEnd {
		text = text[:bytes.LastIndexByte(text, '\n')+1]
	}
	if len(text) == 0 {
		return 0, nil, nil
	}
	return len(text), text, nil
}

func (r *runReader) events(b block) ([]Event, error) {
	events, number := make([]Event, 0, len(b.text)/usualLine), b.first
	for line := range bytes.Lines(b.text) {
		var model any = &r.run.Trace.Header
		if number > 1 {
			events = append(events, Event{})
			model = &events[len(events)-1]
		}
		if err := decodeLine(line, model); err != nil {
			return nil, fmt.Errorf("line %d: %w", number, err)
		}
		number++
	}
	return events, nil
}

func (r *runReader) read(path string, use func(text []byte) error) error {
	return r.open(path, func(file io.Reader, size int64) error {
		text := make([]byte, size)
		if _, err := io.ReadFull(file, text); err != nil {
			return err
		}
		return use(text)
	})
}

func (r *runReader) open(path string, use func(file io.Reader, size int64) error) (err error) {
	defer func() {
		if err != nil {
			err = &FileError{path, err}
		}
	}()
	file, err := r.folder.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	if info.Size() > MaxRunBytes || r.opened.Add(info.Size()) > MaxRunBytes {
		return fmt.Errorf("its %d bytes are more than a run may hold", info.Size())
	}
	return use(io.LimitReader(file, info.Size()), info.Size())
}
