package wasi

import (
	"errors"
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
)

// Where a test's calls keep their results, and the strings that they pass.
const resultAt, bufferAt, stringsAt = 0, 256, 32 << 10

const (
	root                                       = 3
	create, wantDirectory, exclusive, truncate = 1, 2, 4, 8
	readWrite                                  = rightToRead | rightToWrite
)

type fataler interface{ Fatal(...any) }

func newCommand(t fataler, command Command) *guest {
	g := &guest{memory: make([]byte, 64<<10)}
	g.Start(g, Boot(nil), [32]byte{}, nil)
	if err := g.StartCommand(command); err != nil {
		t.Fatal(err)
	}
	return g
}

// do calls a function by name. A string stands for its address and its length.
func (g *guest) do(name string, arguments ...any) Errno {
	var args []uint64
	free := stringsAt
	for _, argument := range arguments {
		if text, ok := argument.(string); ok {
			args = append(args, uint64(free), uint64(len(text)))
			free += copy(g.memory[free:], text)
		} else {
			args = append(args, reflect.ValueOf(argument).Convert(reflect.TypeFor[uint64]()).Uint())
		}
	}
	function := Functions[slices.IndexFunc(Functions, func(f Function) bool { return f.Name == name })]
	return function.Dispatch()(&g.System, args)
}

func (g *guest) word(at int) uint64 { return uint64(le.Uint32(g.memory[at:])) }
func (g *guest) long(at int) uint64 { return le.Uint64(g.memory[at:]) }

func (g *guest) openPath(path string, how, rights uint64) (uint64, Errno) {
	errno := g.do("path_open", root, followLinks, path, how, rights, 0, 0, resultAt)
	return g.word(resultAt), errno
}

// transfer reads or writes through one buffer, and returns the bytes that were moved.
func (g *guest) transfer(name string, fd uint64, data string, offset ...any) (string, Errno) {
	const listAt = 16
	le.PutUint32(g.memory[listAt:], bufferAt)
	le.PutUint32(g.memory[listAt+4:], uint32(copy(g.memory[bufferAt:], data)))
	if errno := g.do(name, slices.Concat([]any{fd, listAt, 1}, offset, []any{resultAt})...); errno != success {
		return "", errno
	}
	return string(g.memory[bufferAt:][:g.word(resultAt)]), success
}

// entryAfter returns the name that follows a cookie in a listing, and its own cookie.
func (g *guest) entryAfter(fd, cookie uint64) (name string, next uint64) {
	if g.do("fd_readdir", fd, bufferAt, 24+maxName, cookie, resultAt) != success || g.word(resultAt) == 0 {
		return "", 0
	}
	return string(g.memory[bufferAt+24:][:g.word(bufferAt+16)]), g.long(bufferAt)
}

func (g *guest) names(fd uint64) (names []string) {
	for name, cookie := g.entryAfter(fd, 0); name != ""; name, cookie = g.entryAfter(fd, cookie) {
		names = append(names, name)
	}
	return names
}

func want[T any](t *testing.T, what string, got, expected T) {
	t.Helper()
	if !reflect.DeepEqual(got, expected) {
		t.Errorf("%s: got %v, want %v", what, got, expected)
	}
}

func files(names ...string) map[string][]byte {
	contents := map[string][]byte{}
	for _, name := range names {
		contents[name] = []byte(name)
	}
	return contents
}

// These are what WASI's own test suite expects where it departs from Linux, or where
// a folder on disk cannot be asked.
func TestErrorsAreAsSpecified(t *testing.T) {
	const folder, reading, writing, unopened = 4, 5, 6, 99
	for _, c := range []struct {
		want Errno
		call []any
	}{
		{badFile, []any{"sock_shutdown", unopened, 1}},
		{notSocket, []any{"sock_shutdown", 1, 1}},
		{isDirectory, []any{"fd_read", folder, 0, 0, 0}},
		{isDirectory, []any{"fd_pread", folder, 0, 0, 0, 0}},
		{isDirectory, []any{"fd_write", folder, 0, 0, 0}},
		{isDirectory, []any{"fd_pwrite", folder, 0, 0, 0, 0}},
		{isDirectory, []any{"fd_seek", folder, 0, 1, 0}},
		{isDirectory, []any{"fd_tell", folder, 0}},
		{isDirectory, []any{"fd_allocate", folder, 0, 1}},
		{isDirectory, []any{"fd_filestat_set_size", folder, 0}},
		{nameTooLong, []any{"fd_prestat_dir_name", root, 0, 0}},
		{badFile, []any{"fd_prestat_get", folder, 0}},
		{success, []any{"path_open", root, 0, ".", 0, 0, 0, 0, 0}},
		{success, []any{"path_open", root, 0, ".", wantDirectory, folderRights, folderRights | fileRights | readWrite, 0, 0}},
		{success, []any{"path_open", root, 0, ".", wantDirectory, rightToRead, 0, 0, 0}},
		{isDirectory, []any{"path_open", root, 0, ".", wantDirectory, readWrite, 0, 0, 0}},
		{notDirectory, []any{"path_open", reading, 0, "x", 0, 0, 0, 0, 0}},
		{notPermitted, []any{"path_open", root, 0, "/file", 0, 0, 0, 0, 0}},
		{notPermitted, []any{"path_open", folder, 0, "../file", 0, 0, 0, 0, 0}},
		{success, []any{"path_open", root, 0, "folder/.//../folder///./inner", 0, 0, 0, 0, 0}},
		{invalid, []any{"path_open", root, 0, "file\x00", 0, 0, 0, 0, 0}},
		{notUTF8, []any{"path_open", root, 0, "\xff", create, 0, 0, 0, 0}},
		{nameTooLong, []any{"path_open", root, 0, strings.Repeat("n", 256), create, 0, 0, 0, 0}},
		{notDirectory, []any{"path_open", root, 0, "file///", 0, 0, 0, 0, 0}},
		{linkLoop, []any{"path_open", root, 0, "link", 0, 0, 0, 0, 0}},
		{notDirectory, []any{"path_open", root, 0, "link", wantDirectory, 0, 0, 0, 0}},
		{notPermitted, []any{"path_symlink", "/", root, "new"}},
		{noEntry, []any{"path_symlink", "file", root, "new/"}},
		{exists, []any{"path_symlink", "file", root, "folder/"}},
		{notDirectory, []any{"path_symlink", "file", root, "file/"}},
		{invalid, []any{"path_link", root, followLinks, "link", root, "new"}},
		{noEntry, []any{"path_link", root, 0, "file", root, "new/"}},
		{isDirectory, []any{"path_unlink_file", root, "folder/"}},
		{notDirectory, []any{"path_unlink_file", root, "file/"}},
		{success, []any{"path_remove_directory", root, "tmp/"}},
		{success, []any{"path_rename", root, "folder/", root, "new/"}},
		{badFile, []any{"fd_write", reading, 0, 0, 0}},
		{badFile, []any{"fd_read", writing, 0, 0, 0}},
		{notSeekable, []any{"fd_seek", 0, 0, 0, 0}},
		{invalid, []any{"fd_seek", reading, -1, 0, 0}},
		{badFile, []any{"fd_renumber", reading, unopened}},
		{success, []any{"fd_renumber", folder, root}},
		{notSupported, []any{"fd_fdstat_set_rights", reading, 0, 0}},
		{invalid, []any{"fd_filestat_set_times", writing, 0, 0, 1 | 2}},
		{invalid, []any{"path_filestat_set_times", root, 0, "file", 0, 0, 4 | 8}},
		{tooBig, []any{"fd_filestat_set_size", writing, -1}},
		{tooBig, []any{"fd_allocate", writing, -1, 2}},
	} {
		g := newCommand(t, Command{Files: files("file", "folder/inner")})
		g.openPath("folder", wantDirectory, 0)
		g.openPath("file", 0, rightToRead)
		g.openPath("file", 0, rightToWrite)
		g.do("path_symlink", "file", root, "link")
		if got := g.do(c.call[0].(string), c.call[1:]...); got != c.want {
			t.Errorf("%#v gave error %d, want %d", c.call, got, c.want)
		}
	}
}

func TestEveryCommandFunctionReplacesOne(t *testing.T) {
	for name := range commandFunctions {
		if !slices.ContainsFunc(Functions, func(f Function) bool { return f.Name == name }) {
			t.Errorf("WASI has no %s", name)
		}
	}
}

func TestArgumentsAndVariables(t *testing.T) {
	g := newCommand(t, Command{Args: []string{"cc", "", "é"}, Env: []string{"A=1"}})
	g.do("args_sizes_get", 0, 4)
	want(t, "count and size", []uint64{g.word(0), g.word(4)}, []uint64{3, 7})
	g.do("args_get", 0, 100)
	want(t, "addresses", []uint64{g.word(0), g.word(4), g.word(8)}, []uint64{100, 103, 104})
	want(t, "arguments", string(g.memory[100:107]), "cc\x00\x00é\x00")
	g.do("environ_get", 0, 100)
	want(t, "variables", string(g.memory[100:104]), "A=1\x00")
}

func TestAFolderCanBeEmptiedWhileItIsListed(t *testing.T) {
	g := newCommand(t, Command{Files: files("d/c", "d/a", "d/b")})
	g.openPath("d/0", create, 0)
	fd, _ := g.openPath("d", 0, 0)
	want(t, "listing", g.names(fd), []string{".", "..", "a", "b", "c", "0"})
	for name, cookie := g.entryAfter(fd, lastDot); name != ""; name, cookie = g.entryAfter(fd, cookie) {
		want(t, "unlink", g.do("path_unlink_file", fd, name), success)
	}
	want(t, "remove", g.do("path_remove_directory", root, "d"), success)
	want(t, "create in a removed folder", g.do("path_create_directory", fd, "x"), noEntry)
}

func TestTimesAndFlags(t *testing.T) {
	g := newCommand(t, Command{Files: files("old", "new")})
	times := func(path string) []uint64 {
		g.do("path_filestat_get", root, 0, path, 0)
		return []uint64{g.long(40), g.long(48)}
	}
	fd, _ := g.openPath("new", 0, readWrite)
	g.do("fd_fdstat_set_flags", fd, appendFlag)
	g.transfer("fd_write", fd, "er")
	content, _ := g.transfer("fd_pread", fd, "          ", 0)
	want(t, "appended", content, "newer")
	want(t, "a write makes a file the newest", times("new")[1] > times("old")[1], true)
	before := times("old")
	g.do("path_filestat_set_times", root, 0, "old", 1, 2, 4)
	want(t, "times", times("old"), []uint64{before[0], 2})
}

func TestDevNullKeepsNothing(t *testing.T) {
	g := newCommand(t, Command{Files: files("dev/notes")})
	fd, _ := g.openPath("dev/null", create|truncate, readWrite)
	taken, _ := g.transfer("fd_write", fd, "gone")
	left, errno := g.transfer("fd_pread", fd, "    ", 0)
	written, _ := g.Written(100)
	want(t, "taken, left, error and files", []any{taken, left, errno, len(written)}, []any{"gone", "", success, 0})
}

func TestMountsAreReadOnly(t *testing.T) {
	data := fstest.MapFS{"a": {Data: []byte("alpha")}, "d/b": {}}
	g := newCommand(t, Command{Mounts: []Mount{{"/", fstest.MapFS{"top": {}}}, {"/data", data}, {"/data/more", data}}, Files: files("mine")})
	want(t, "root", g.names(root), []string{".", "..", "top", "data", "tmp", "dev", "mine"})
	fd, _ := g.openPath("data/more/d/../../a", 0, rightToRead)
	content, _ := g.transfer("fd_pread", fd, "   ", 2)
	want(t, "content", content, "pha")
	for _, call := range [][]any{
		{"path_open", root, 0, "data/a", 0, rightToWrite, 0, 0, 0},
		{"path_open", root, 0, "data/a", truncate, 0, 0, 0, 0},
		{"path_open", root, 0, "data/d/new", create, 0, 0, 0, 0},
		{"path_create_directory", root, "data/new"},
		{"path_unlink_file", root, "top"},
		{"path_remove_directory", root, "data"},
		{"path_rename", root, "data/a", root, "a"},
		{"path_rename", root, "mine", root, "top"},
		{"path_link", root, 0, "data/a", root, "a"},
		{"fd_filestat_set_times", fd, 0, 0, 1},
	} {
		want(t, call[0].(string), g.do(call[0].(string), call[1:]...), readOnly)
	}
}

func TestFilesThatCannotBeGiven(t *testing.T) {
	for _, names := range [][]string{{""}, {"/a"}, {"../a"}, {"a/../b"}, {"a/"}, {"."}, {"a", "a/b"}, {"tmp"}, {"data/a"}} {
		g := newCommand(t, Command{})
		if g.StartCommand(Command{Files: files(names...), Mounts: []Mount{{"/data", fstest.MapFS{}}}}) == nil {
			t.Errorf("%q were accepted", names)
		}
	}
}

func TestWrittenIsWhatChanged(t *testing.T) {
	g := newCommand(t, Command{Files: files("kept", "edited", "moved", "d/removed")})
	for _, name := range []string{"edited", "d/made", "tmp/spill"} {
		fd, _ := g.openPath(name, create, rightToWrite)
		g.transfer("fd_write", fd, "E")
	}
	g.do("path_rename", root, "moved", root, "d/moved")
	g.do("path_unlink_file", root, "d/removed")
	written, err := g.Written(100)
	want(t, "error", err, nil)
	want(t, "names", slices.Sorted(maps.Keys(written)), []string{"d/made", "d/moved", "edited"})
	want(t, "edited", string(written["edited"]), "Edited")

	// Each link is another copy in the output.
	for _, name := range strings.Split("abcdefghijklmnop", "") {
		g.do("path_link", root, 0, "edited", root, name)
	}
	_, err = g.Written(100)
	want(t, "too large", errors.Is(err, ErrTooLarge), true)
}

func TestAnOpenFileIsCountedUntilItIsClosed(t *testing.T) {
	g := newCommand(t, Command{})
	empty := g.taken
	fd, _ := g.openPath("a", create, readWrite)
	g.do("fd_allocate", fd, 0, 100_000)
	g.do("path_unlink_file", root, "a")
	want(t, "counted", g.taken > empty+100_000, true)
	g.do("fd_close", fd)
	want(t, "taken", g.taken, empty)
}
