package wasi

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"pgregory.net/rapid"
)

var linuxErrors = map[error]Errno{
	nil: success, syscall.EBADF: badFile, syscall.EEXIST: exists, syscall.EINVAL: invalid, syscall.EISDIR: isDirectory,
	syscall.ELOOP: linkLoop, syscall.ENOENT: noEntry, syscall.ENOTDIR: notDirectory, syscall.ENOTEMPTY: notEmpty, syscall.EPERM: notPermitted,
}

// twins does everything both to a disk and to a real folder. No path or link has
// "..", so none leaves that folder.
type twins struct {
	*guest
	dir string
	// opened pairs our descriptors with the system's.
	opened [][2]int
}

func (w *twins) real(path string) string { return w.dir + "/" + path }

func (*twins) agree(t *rapid.T, got Errno, err error) bool {
	if expected, known := linuxErrors[err]; !known || got != expected {
		t.Fatalf("got error %d, and Linux gave %v", got, err)
	}
	return err == nil
}

// agreeOnFailure is for a call with two paths. If both are at fault, POSIX lets
// either be reported.
func (w *twins) agreeOnFailure(t *rapid.T, got Errno, err error) {
	if got == success || err == nil {
		w.agree(t, got, err)
	}
}

func drawPath(t *rapid.T) string {
	name := rapid.SampledFrom([]string{"a", "b", "c"})
	depth := rapid.SampledFrom([]int{1, 1, 1, 2, 2, 3}).Draw(t, "depth")
	return strings.Join(rapid.SliceOfN(name, depth, depth).Draw(t, "path"), "/")
}

// drawPlace favours the edges of pages.
func drawPlace(t *rapid.T) int {
	return max(0, rapid.IntRange(0, 2).Draw(t, "page")*pageSize+rapid.IntRange(-3, 3).Draw(t, "byte"))
}

func (w *twins) drawFile(t *rapid.T) (ours uint64, theirs int) {
	if len(w.opened) == 0 {
		t.Skip("nothing is open")
	}
	pair := rapid.SampledFrom(w.opened).Draw(t, "file")
	return uint64(pair[0]), pair[1]
}

func (w *twins) open(t *rapid.T) {
	path, access := drawPath(t), rapid.SampledFrom([]int{os.O_RDWR, os.O_RDWR, os.O_RDONLY, os.O_WRONLY}).Draw(t, "access")
	rights := map[int]int{os.O_RDONLY: rightToRead, os.O_WRONLY: rightToWrite, os.O_RDWR: readWrite}[access]
	how := rapid.SampledFrom([]int{create, create, 0, create | exclusive, create | truncate, truncate, wantDirectory}).Draw(t, "how")
	for ours, theirs := range map[int]int{create: os.O_CREATE, exclusive: os.O_EXCL, truncate: os.O_TRUNC, wantDirectory: syscall.O_DIRECTORY} {
		if how&ours != 0 {
			access |= theirs
		}
	}
	lookup, flags := followLinks, 0
	if rapid.Bool().Draw(t, "append") {
		access, flags = access|os.O_APPEND, appendFlag
	}
	if rapid.Bool().Draw(t, "no follow") {
		access, lookup = access|syscall.O_NOFOLLOW, 0
	}
	theirs, err := syscall.Open(w.real(path), access, 0o600)
	if !w.agree(t, w.do("path_open", root, lookup, path, how, rights, 0, flags, resultAt), err) {
		return
	}
	w.opened = append(w.opened, [2]int{int(w.word(resultAt)), theirs})
	if w.descriptors[w.word(resultAt)].kind == directory {
		w.closeAt(len(w.opened) - 1)
	}
}

func (w *twins) closeAt(place int) {
	w.do("fd_close", w.opened[place][0])
	syscall.Close(w.opened[place][1])
	w.opened = slices.Delete(w.opened, place, place+1)
}

func (w *twins) actions() map[string]func(*rapid.T) {
	return map[string]func(*rapid.T){
		"open": w.open,
		"close": func(t *rapid.T) {
			w.drawFile(t)
			w.closeAt(0)
		},
		"write": func(t *rapid.T) {
			ours, theirs := w.drawFile(t)
			data := strings.Repeat(rapid.StringMatching("[x-z]").Draw(t, "letter"), 1+drawPlace(t))
			_, errno := w.transfer("fd_write", ours, data)
			_, err := syscall.Write(theirs, []byte(data))
			w.agree(t, errno, err)
		},
		"read": func(t *rapid.T) {
			ours, theirs := w.drawFile(t)
			buffer := make([]byte, 1+drawPlace(t))
			got, errno := w.transfer("fd_read", ours, string(buffer))
			if n, err := syscall.Read(theirs, buffer); w.agree(t, errno, err) && got != string(buffer[:n]) {
				t.Fatalf("read %q, and Linux %q", got, buffer[:n])
			}
		},
		"seek": func(t *rapid.T) {
			ours, theirs := w.drawFile(t)
			offset, origin := drawPlace(t)-2, rapid.IntRange(0, 2).Draw(t, "origin")
			reached, err := syscall.Seek(theirs, int64(offset), origin)
			if w.agree(t, w.do("fd_seek", ours, offset, origin, resultAt), err) && w.long(resultAt) != uint64(reached) {
				t.Fatalf("reached %d, and Linux %d", w.long(resultAt), reached)
			}
		},
		"resize": func(t *rapid.T) {
			ours, theirs := w.drawFile(t)
			size := drawPlace(t)
			w.agreeOnFailure(t, w.do("fd_filestat_set_size", ours, size), syscall.Ftruncate(theirs, int64(size)))
		},
		"mkdir": func(t *rapid.T) {
			path := drawPath(t)
			w.agree(t, w.do("path_create_directory", root, path), syscall.Mkdir(w.real(path), 0o700))
		},
		"rmdir": func(t *rapid.T) {
			path := drawPath(t)
			w.agree(t, w.do("path_remove_directory", root, path), syscall.Rmdir(w.real(path)))
		},
		"unlink": func(t *rapid.T) {
			path := drawPath(t)
			w.agree(t, w.do("path_unlink_file", root, path), syscall.Unlink(w.real(path)))
		},
		"symlink": func(t *rapid.T) {
			target, path := drawPath(t), drawPath(t)
			w.agree(t, w.do("path_symlink", target, root, path), syscall.Symlink(target, w.real(path)))
		},
		"link": func(t *rapid.T) {
			from, to := drawPath(t), drawPath(t)
			w.agreeOnFailure(t, w.do("path_link", root, 0, from, root, to), syscall.Link(w.real(from), w.real(to)))
		},
		"rename": func(t *rapid.T) {
			from, to := drawPath(t), drawPath(t)
			w.agreeOnFailure(t, w.do("path_rename", root, from, root, to), syscall.Rename(w.real(from), w.real(to)))
		},
	}
}

// compare holds all that is in the real folder against the disk.
func (w *twins) compare(t *rapid.T) {
	written, err := w.Written(1 << 30)
	err = cmp.Or(err, filepath.WalkDir(w.dir, func(onDisk string, entry fs.DirEntry, err error) error {
		path, _ := filepath.Rel(w.dir, onDisk)
		var same bool
		switch {
		case err != nil:
			return err
		case entry.IsDir():
			fd, _ := w.openPath(path, wantDirectory, 0)
			defer w.do("fd_close", fd)
			entries, _ := os.ReadDir(onDisk)
			same = slices.EqualFunc(slices.Sorted(slices.Values(w.names(fd)[2:])), entries, func(name string, e fs.DirEntry) bool { return name == e.Name() })
		case entry.Type() == fs.ModeSymlink:
			target, _ := os.Readlink(onDisk)
			w.do("path_readlink", root, path, bufferAt, 100, resultAt)
			same = target == string(w.memory[bufferAt:][:w.word(resultAt)])
		default:
			content, _ := os.ReadFile(onDisk)
			var stat syscall.Stat_t
			same = syscall.Stat(onDisk, &stat) == nil && w.do("path_filestat_get", root, 0, path, 0) == success &&
				int(w.long(24)) == int(stat.Nlink) && int64(w.long(32)) == stat.Size && string(content) == string(written[path])
		}
		if !same {
			return errors.New(path + " differs")
		}
		return nil
	}))
	if err != nil {
		t.Fatal(err)
	}
}

func (w *twins) removeAll(path string) {
	if fd, errno := w.openPath(path, wantDirectory, 0); w.do("path_unlink_file", root, path) == isDirectory {
		for _, name := range w.names(fd)[2:] {
			w.removeAll(path + "/" + name)
		}
		w.do("path_remove_directory", root, path)
		w.do("fd_close", fd)
	} else if errno == success {
		w.do("fd_close", fd)
	}
}

func TestTheDiskBehavesAsARealFolder(outer *testing.T) {
	rapid.Check(outer, func(t *rapid.T) {
		w := &twins{guest: newCommand(t, Command{}), dir: outer.TempDir()}
		w.do("path_remove_directory", root, temporary)
		w.disk.unlink(w.disk.root, "dev")
		empty := w.taken
		actions := w.actions()
		for range 4 {
			t.Repeat(actions)
			w.compare(t)
		}
		for len(w.opened) > 0 {
			w.closeAt(0)
		}
		for _, name := range w.names(root)[2:] {
			w.removeAll(name)
		}
		if w.taken != empty {
			t.Fatalf("%d bytes are counted when all is removed, and %d were at first", w.taken, empty)
		}
	})
}
