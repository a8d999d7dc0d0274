// Package wasi is WASI preview 1 with nothing real behind it: a clock that
// counts, random bytes from a seed, and read-only folders. What a plugin sees of
// it is the same on every machine.
//
// A [Command] has more: arguments, variables, and a disk in memory that it may
// write to. Its file functions are kept apart from the first profile's, whose
// every error number and cost is fixed for the sake of recorded runs.
package wasi

import (
	"encoding/binary"
	"io/fs"
	"math/rand/v2"
	"slices"
)

// Host is the call that a [System] serves. Its methods do not return if the
// call must end.
type Host interface {
	// Memory returns a range of the calling module's memory.
	Memory(at, length uint64) []byte
	// Charge spends the fuel for handling so many bytes.
	Charge(bytes uint64)
	// Take counts so many bytes against the memory limit, and Release stops that.
	Take(bytes uint64)
	Release(bytes uint64)
	// Write takes what the plugin writes to descriptor 1 or 2.
	Write(fd uint32, data []byte)
	// Now returns the time of day in nanoseconds, given the virtual one.
	Now(virtual uint64) uint64
	// Wait is told that the plugin sleeps for so many nanoseconds.
	Wait(nanoseconds uint64)
	Exit(status uint32)
	// Abort ends the call without a result, because a mount could not be read.
	Abort(err error)
}

// Mount is a read-only folder. Its files must implement [io.ReaderAt].
type Mount struct {
	Path string
	FS   fs.FS
}

// State is all that a plugin can change in a [System].
type State struct {
	elapsed     uint64
	descriptors []descriptor
}

// System is the virtual machine that one instance sees.
type System struct {
	State
	host   Host
	stdin  []byte
	seed   [32]byte
	random *rand.ChaCha8 // nil until the call first asks
	// command and disk are set from [System.StartCommand] to the end of the call.
	command Command
	disk    *disk
}

// Boot returns the state of a system on which nothing has run.
func Boot(mounts []Mount) State {
	descriptors := []descriptor{{kind: stdin}, {kind: stdout}, {kind: stderr}}
	for _, mount := range mounts {
		descriptors = append(descriptors, descriptor{kind: directory, fsys: mount.FS, path: ".", mountedAt: mount.Path})
	}
	return State{descriptors: descriptors}
}

// Start begins a call from a saved state.
func (s *System) Start(host Host, state State, seed [32]byte, input []byte) {
	*s = System{
		State: State{state.elapsed, append(s.descriptors[:0], state.descriptors...)},
		host:  host, stdin: input, seed: seed,
	}
}

// Stop lets go of the call's input and files.
func (s *System) Stop() {
	s.stdin, s.command, s.disk = nil, Command{}, nil
	clear(s.descriptors)
}

// Save returns the present state.
func (s *System) Save() State { return State{s.elapsed, slices.Clone(s.descriptors)} }

// Errno is WASI's error number.
type Errno uint16

const (
	success      Errno = 0
	badFile      Errno = 8
	exists       Errno = 20
	tooBig       Errno = 22
	notUTF8      Errno = 25
	invalid      Errno = 28
	isDirectory  Errno = 31
	linkLoop     Errno = 32
	tooManyFiles Errno = 33
	nameTooLong  Errno = 37
	noEntry      Errno = 44
	notDirectory Errno = 54
	notEmpty     Errno = 55
	notSocket    Errno = 57
	notSupported Errno = 58
	notPermitted Errno = 63
	readOnly     Errno = 69
	notSeekable  Errno = 70
	notCapable   Errno = 76
)

// Function is one of WASI's functions.
type Function struct {
	Name string
	// Signature has a letter for each parameter, i for i32 and I for i64, then
	// a colon and the result.
	Signature string
	// Run takes arguments whose unused high bits are zero.
	Run func(s *System, args []uint64) Errno
}

// Dispatch returns a Run that serves commands too.
func (f Function) Dispatch() func(s *System, args []uint64) Errno {
	inCommand := commandFunctions[f.Name]
	if inCommand == nil {
		return f.Run
	}
	return func(s *System, args []uint64) Errno {
		if s.disk != nil {
			return inCommand(s, args)
		}
		return f.Run(s, args)
	}
}

// Functions lists all of WASI preview 1, as the first profile has it.
var Functions = []Function{
	{"args_get", "ii:i", (*System).argsGet},
	{"args_sizes_get", "ii:i", (*System).argsSizes},
	{"environ_get", "ii:i", (*System).nothing},
	{"environ_sizes_get", "ii:i", (*System).environSizes},
	{"clock_res_get", "ii:i", (*System).clockResolution},
	{"clock_time_get", "iIi:i", (*System).clockTime},
	{"poll_oneoff", "iiii:i", (*System).poll},
	{"proc_exit", "i:", (*System).exit},
	{"proc_raise", "i:i", (*System).unsupported},
	{"random_get", "ii:i", (*System).randomGet},
	{"sched_yield", ":i", (*System).nothing},

	{"fd_advise", "iIIi:i", (*System).ignore},
	{"fd_close", "i:i", (*System).close},
	{"fd_datasync", "i:i", (*System).ignore},
	{"fd_fdstat_get", "ii:i", (*System).describe},
	{"fd_fdstat_set_flags", "ii:i", (*System).ignore},
	{"fd_fdstat_set_rights", "iII:i", (*System).ignore},
	{"fd_filestat_get", "ii:i", (*System).statDescriptor},
	{"fd_pread", "iiiIi:i", (*System).readAt},
	{"fd_prestat_dir_name", "iii:i", (*System).mountName},
	{"fd_prestat_get", "ii:i", (*System).mountSize},
	{"fd_read", "iiii:i", (*System).read},
	{"fd_readdir", "iiiIi:i", (*System).readDirectory},
	{"fd_renumber", "ii:i", (*System).renumber},
	{"fd_seek", "iIii:i", (*System).seek},
	{"fd_sync", "i:i", (*System).ignore},
	{"fd_tell", "ii:i", (*System).tell},
	{"fd_write", "iiii:i", (*System).write},
	{"path_filestat_get", "iiiii:i", (*System).statPath},
	{"path_open", "iiiiiIIii:i", (*System).open},
	{"path_readlink", "iiiiii:i", (*System).readLink},

	{"fd_allocate", "iII:i", (*System).refuseChange},
	{"fd_filestat_set_size", "iI:i", (*System).refuseChange},
	{"fd_filestat_set_times", "iIIi:i", (*System).refuseChange},
	{"fd_pwrite", "iiiIi:i", (*System).refuseChange},
	{"path_create_directory", "iii:i", (*System).refuseChange},
	{"path_filestat_set_times", "iiiiIIi:i", (*System).refuseChange},
	{"path_link", "iiiiiii:i", (*System).refuseChange},
	{"path_remove_directory", "iii:i", (*System).refuseChange},
	{"path_rename", "iiiiii:i", (*System).refuseChange},
	{"path_symlink", "iiiii:i", (*System).refuseChange},
	{"path_unlink_file", "iii:i", (*System).refuseChange},

	{"sock_accept", "iii:i", (*System).refuseSocket},
	{"sock_recv", "iiiiii:i", (*System).refuseSocket},
	{"sock_send", "iiiii:i", (*System).refuseSocket},
	{"sock_shutdown", "ii:i", (*System).refuseSocket},
}

func (*System) nothing([]uint64) Errno      { return success }
func (*System) unsupported([]uint64) Errno  { return notSupported }
func (*System) refuseChange([]uint64) Errno { return readOnly }
func (*System) refuseSocket([]uint64) Errno { return notSocket }

// programName is the only argument. Many runtimes assume that there is one.
const programName = "plugin\x00"

func (s *System) argsSizes(args []uint64) Errno {
	s.put32(args[0], 1)
	s.put32(args[1], uint64(len(programName)))
	return success
}

func (s *System) argsGet(args []uint64) Errno {
	s.put32(args[0], args[1])
	copy(s.host.Memory(args[1], uint64(len(programName))), programName)
	return success
}

func (s *System) environSizes(args []uint64) Errno {
	s.put32(args[0], 0)
	s.put32(args[1], 0)
	return success
}

func (s *System) exit(args []uint64) Errno {
	s.host.Exit(uint32(args[0]))
	return success
}

func (s *System) randomGet(args []uint64) Errno {
	buffer := s.host.Memory(args[0], args[1])
	s.host.Charge(8 * args[1]) // dearer than a copy
	if s.random == nil {
		s.random = rand.NewChaCha8(s.seed)
	}
	_, _ = s.random.Read(buffer) // never fails
	return success
}

var le = binary.LittleEndian

func (s *System) put32(at, value uint64) { le.PutUint32(s.host.Memory(at, 4), uint32(value)) }
func (s *System) put64(at, value uint64) { le.PutUint64(s.host.Memory(at, 8), value) }

// blank returns a zeroed record in the plugin's memory, for the caller to fill.
func (s *System) blank(at, length uint64) []byte {
	record := s.host.Memory(at, length)
	clear(record)
	return record
}
