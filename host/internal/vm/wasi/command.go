package wasi

import (
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
)

// Command is what a program is started with.
type Command struct {
	// Args start with the program's name, and Env has NAME=VALUE.
	Args, Env []string
	Mounts    []Mount
	// Files are put on the disk, by their paths from its root.
	Files map[string][]byte
}

// temporary is the folder whose files are not given back.
const temporary = "tmp"

// StartCommand follows [System.Start]. It closes all but the standard streams,
// and opens a new disk at /. It charges the host as an import does, and fails
// if one of the files cannot be made.
func (s *System) StartCommand(command Command) error {
	s.command, s.disk = command, newDisk(s.host)
	s.descriptors = append(s.descriptors[:0],
		descriptor{kind: stdin, rights: rightToRead},
		descriptor{kind: stdout, rights: rightToWrite},
		descriptor{kind: stderr, rights: rightToWrite},
		descriptor{kind: directory, mountedAt: "/", node: s.disk.root},
	)
	s.disk.root.opened++
	for _, mount := range command.Mounts {
		s.disk.mount(mount)
	}
	s.disk.makeFolders(temporary)
	if devices := s.disk.makeFolders("dev"); devices != nil && s.disk.child(devices, "null") == nil {
		s.disk.create(devices, "null", null).readOnly = true
	}
	for _, name := range slices.Sorted(maps.Keys(command.Files)) {
		if !s.disk.putFile(name, command.Files[name]) {
			return fmt.Errorf("cannot create the file %.200s", name)
		}
	}
	return nil
}

// putFile makes a file that the command is given, and the folders on its way.
func (d *disk) putFile(name string, content []byte) bool {
	if checkPath(name) != success || path.Clean("/" + name)[1:] != name {
		return false
	}
	folder := d.makeFolders(path.Dir(name))
	if folder == nil || folder.readOnly || d.child(folder, path.Base(name)) != nil {
		return false
	}
	file := d.create(folder, path.Base(name), regular)
	d.write(file, content, 0)
	file.givenAs = name
	return true
}

// makeFolders returns the folder at a clean path, or nil if a file is in the way.
func (d *disk) makeFolders(clean string) *node {
	folder := d.root
	for name := range strings.SplitSeq(clean, "/") {
		if name == "." || name == "" {
			continue
		}
		next := d.child(folder, name)
		if next == nil {
			next = d.create(folder, name, directory)
			next.readOnly = folder.readOnly
		}
		if folder = next; folder.kind != directory {
			return nil
		}
	}
	return folder
}

// ErrTooLarge means that the files which a command wrote cannot all be given back.
var ErrTooLarge = errors.New("the files are too large")

// Written returns the files outside /tmp that the command made, changed or moved.
// Their contents and paths may have room bytes in all.
func (s *System) Written(room uint64) (map[string][]byte, error) {
	files := map[string][]byte{}
	var visit func(folder *node, prefix string) error
	visit = func(folder *node, prefix string) error {
		for _, e := range folder.entries {
			name, n := prefix+e.name, e.node
			switch size := uint64(len(name)) + n.size; {
			case n.readOnly || n.kind == symlink || name == n.givenAs || name == temporary && n.kind == directory:
			case len(name) > maxPath:
				return ErrTooLarge
			case n.kind == directory:
				if err := visit(n, name+"/"); err != nil {
					return err
				}
			case size > room:
				return ErrTooLarge
			default:
				room -= size
				files[name] = make([]byte, n.size)
				s.disk.read(n, files[name], 0)
			}
		}
		return nil
	}
	return files, visit(s.disk.root, "")
}

// commandFunctions take the place of the first profile's. The rest are shared.
var commandFunctions = map[string]func(*System, []uint64) Errno{
	"args_get":          func(s *System, args []uint64) Errno { return s.putStrings(s.command.Args, args) },
	"args_sizes_get":    func(s *System, args []uint64) Errno { return s.putSizes(s.command.Args, args) },
	"environ_get":       func(s *System, args []uint64) Errno { return s.putStrings(s.command.Env, args) },
	"environ_sizes_get": func(s *System, args []uint64) Errno { return s.putSizes(s.command.Env, args) },

	"fd_allocate":           (*System).fdAllocate,
	"fd_close":              (*System).fdClose,
	"fd_fdstat_get":         (*System).fdDescribe,
	"fd_fdstat_set_flags":   (*System).fdSetFlags,
	"fd_fdstat_set_rights":  refuseOpen(notSupported),
	"fd_filestat_get":       (*System).fdStat,
	"fd_filestat_set_size":  (*System).fdSetSize,
	"fd_filestat_set_times": (*System).fdSetTimes,
	"fd_pread":              (*System).fdReadAt,
	"fd_pwrite":             (*System).fdWriteAt,
	"fd_read":               (*System).fdRead,
	"fd_readdir":            (*System).fdList,
	"fd_renumber":           (*System).fdRenumber,
	"fd_seek":               (*System).fdSeek,
	"fd_write":              (*System).fdWrite,

	"path_create_directory":   (*System).pathMakeFolder,
	"path_filestat_get":       (*System).pathStat,
	"path_filestat_set_times": (*System).pathSetTimes,
	"path_link":               (*System).pathLink,
	"path_open":               (*System).pathOpen,
	"path_readlink":           (*System).pathReadLink,
	"path_remove_directory":   (*System).pathRemoveFolder,
	"path_rename":             (*System).pathRename,
	"path_symlink":            (*System).pathSymlink,
	"path_unlink_file":        (*System).pathUnlink,

	"sock_accept":   refuseOpen(notSocket),
	"sock_recv":     refuseOpen(notSocket),
	"sock_send":     refuseOpen(notSocket),
	"sock_shutdown": refuseOpen(notSocket),
}

// refuseOpen returns a function that gives a reason for any open descriptor.
func refuseOpen(reason Errno) func(*System, []uint64) Errno {
	return func(s *System, args []uint64) Errno {
		if _, errno := s.lookUp(args[0]); errno != success {
			return errno
		}
		return reason
	}
}

// stringCost is what handling a string costs beyond its bytes.
const stringCost = 32

func (s *System) putSizes(list []string, args []uint64) Errno {
	s.host.Charge(stringCost * uint64(len(list)))
	var total uint64
	for _, text := range list {
		total += uint64(len(text)) + 1
	}
	s.put32(args[0], uint64(len(list)))
	s.put32(args[1], total)
	return success
}

func (s *System) putStrings(list []string, args []uint64) Errno {
	at := args[1]
	for i, text := range list {
		size := uint64(len(text)) + 1
		s.host.Charge(stringCost + size)
		s.put32(args[0]+4*uint64(i), at)
		copy(s.blank(at, size), text)
		at += size
	}
	return success
}
