package vm

import (
	"math"

	"github.com/spanseal/spanseal/host/internal/vm/kernel"
	"github.com/spanseal/spanseal/host/internal/vm/memory"
	"github.com/spanseal/spanseal/host/internal/vm/rewrite"
	"github.com/spanseal/spanseal/host/internal/vm/wasi"
)

// hostState is what initialisation leaves on the host's side. Calls only read it.
type hostState struct {
	system wasi.State
	vars   map[string][]byte
	// exceptions are those to which a global or a table may refer.
	exceptions []rewrite.Exception
	// memory is the bytes that count against the limit.
	memory uint64
}

// snapshot is the state from which every call starts.
type snapshot struct {
	hostState
	kernel  kernel.State
	images  []*memory.Image
	globals []uint64
}

func (in *instance) capture(state hostState) *snapshot {
	s := &snapshot{hostState: state, kernel: in.kernel.Save()}
	for i, m := range in.memories {
		// The first memory is the kernel's, which knows how much of it was written.
		track := i > 0 && !in.pool.engine.options.copyReset
		s.images = append(s.images, memory.Capture(m.Bytes(), track))
	}
	for _, global := range in.globals {
		s.globals = append(s.globals, global.Get())
	}
	return s
}

func (s *snapshot) close() {
	for _, image := range s.images {
		image.Close()
	}
}

// adopt puts a new instance, or the one that s was taken from, in s's state.
func (in *instance) adopt(s *snapshot) error {
	for i, m := range in.memories {
		if err := m.Adopt(s.images[i], m.module.Memory()); err != nil {
			return err
		}
	}
	in.restoreGlobals(s)
	return nil
}

// restore undoes a call. After an error the instance must be closed.
func (in *instance) restore(s *snapshot) error {
	written := in.kernel.Written()
	for i, m := range in.memories {
		if err := m.Restore(s.images[i], written, m.module.Memory()); err != nil {
			return err
		}
		written = math.MaxUint64 // a plugin may have written anywhere
	}
	in.restoreGlobals(s)
	return nil
}

func (in *instance) restoreGlobals(s *snapshot) {
	in.kernel.Restore(s.kernel)
	for i, global := range in.globals {
		global.Set(s.globals[i])
	}
}
