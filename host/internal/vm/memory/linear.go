// Package memory backs a plugin's memory with pages from the operating system, so
// that it can be put back to an earlier state at little cost.
//
// That state is an [Image], which all instances of a plugin share. After a call,
// only the pages that the call wrote need to be copied back from it. Recent Linux
// can list those pages; elsewhere all of the memory is copied.
package memory

import (
	"errors"
	"fmt"

	"github.com/tetratelabs/wazero/api"
)

const (
	// PageSize is WebAssembly's.
	PageSize = 64 << 10

	// commitStep is a huge page, so that the system may use those.
	commitStep = 2 << 20
)

// Linear is one linear memory. Its address space is reserved up front, so it
// grows without moving. It implements wazero's experimental.LinearMemory.
type Linear struct {
	space     []byte
	size      int
	committed int
	// keep is how many grown bytes stay resident for the next call.
	keep  int
	owner Owner

	// resizing tells Reallocate that the request is Restore's, not the plugin's.
	resizing bool
	tracker  tracker
}

// Owner decides whether a memory may grow.
type Owner interface {
	// Admit reports whether the memory may take so many more bytes.
	Admit(bytes uint64) bool
	// Abort unwinds the plugin, because the system has no memory to give. That
	// must not look like a refusal, which would change the call's result.
	Abort(err error)
}

// New returns a memory of size bytes, which its owner has already counted. It
// can grow to limit, and keeps up to keep bytes of that resident when restored.
func New(size, limit, keep uint64, owner Owner) (*Linear, error) {
	space, err := reserve(roundUp(int(limit)+1, commitStep))
	if err != nil {
		return nil, fmt.Errorf("reserve %d bytes of address space: %w", limit, err)
	}
	m := &Linear{space: space, size: int(size), keep: int(keep / PageSize * PageSize), owner: owner}
	if err := m.commit(m.size); err != nil {
		m.Free()
		return nil, err
	}
	return m, nil
}

// Bytes returns the memory's present contents.
func (m *Linear) Bytes() []byte { return m.space[:m.size:m.size] }

// Reallocate grows the memory, or returns nil if it may not grow.
func (m *Linear) Reallocate(size uint64) []byte {
	if m.resizing || size == uint64(m.size) {
		return m.Bytes()
	}
	if !m.owner.Admit(size - uint64(m.size)) {
		return nil
	}
	if err := m.commit(int(size)); err != nil {
		m.owner.Abort(err)
	}
	m.size = int(size)
	return m.Bytes()
}

// Free returns the memory to the system. It may be called twice.
func (m *Linear) Free() {
	if m.space != nil {
		release(m.space)
		m.space, m.size = nil, 0
	}
}

func (m *Linear) commit(size int) error {
	if size <= m.committed {
		return nil
	}
	size = roundUp(size, commitStep)
	if err := commit(m.space[m.committed:size]); err != nil {
		return fmt.Errorf("commit %d bytes of a plugin's memory: %w", size, err)
	}
	m.committed = size
	return nil
}

// errNotResized says that the engine does not see the size that it should. The
// instance must be replaced, or its next call would start with the wrong memory.
var errNotResized = errors.New("the memory could not be resized")

// resize sets the size that the engine sees. WebAssembly cannot shrink a memory,
// but wazero adopts whichever slice Reallocate answers a Grow with. It does not
// promise to, and at a memory's declared maximum it does not even ask, so the
// outcome is checked.
func (m *Linear) resize(size int, engine api.Memory) error {
	if size == m.size {
		return nil
	}
	m.size, m.resizing = size, true
	engine.Grow(1)
	m.resizing = false
	if int(engine.Size()) != size {
		return errNotResized
	}
	return nil
}

func roundUp(n, step int) int { return (n + step - 1) / step * step }
