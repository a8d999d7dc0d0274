package store

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/spanseal/spanseal/host/internal/hint"
	"github.com/spanseal/spanseal/host/internal/testkit/must"
)

func init() {
	children["small disk"] = smallDisk
	children["filled disk"] = filledDisk
	children["small files"] = smallFiles
}

func expect(ok bool, details ...any) {
	if !ok {
		panic(fmt.Sprintln(details...))
	}
}

// smallDisk works on a disk of every size from empty to ample, so that each
// write in turn is the one that fails.
func smallDisk(outer *Store, _ string) {
	const page = 4096
	mount := func(flags uintptr, size int) error {
		return syscall.Mount("tmpfs", outer.dir, "tmpfs", flags, "size="+strconv.Itoa(size))
	}
	failures, successes := 0, 0
	for size := page; size < 24*page; size += page {
		if err := mount(0, size); err != nil {
			fmt.Print("cannot mount: ", err)
			return
		}
		s := Open(filepath.Join(outer.dir, "artifacts"))
		journal, promised := s.Begin(), 0
		work := func() error {
			digest, err := s.Blobs().Put(make([]byte, 3*page))
			if err != nil {
				return err
			}
			for ; promised < 2; promised++ {
				if err := journal.Append(make([]byte, page), digest); err != nil {
					return err
				}
			}
			run := newRun(s, "one")
			run.Blobs = append(run.Blobs, digest)
			_, err = s.Seal(context.Background(), run, whole)
			return err
		}
		dir := s.path(runsDir, idFor("one"))
		if err := work(); err == nil {
			successes++
		} else {
			failures++
			expect(errors.Is(err, syscall.ENOSPC) && (promised == 0 || hint.Of(err) != ""), size, err)
			expect(!exists(dir) || whole(folder(dir)), size, "half a run")
			must.Get(s.Prune(context.Background(), false))
			must.Do(mount(syscall.MS_REMOUNT, 64*page))
			must.Do(work())
		}
		must.Do(journal.Close())
		listed, err := s.List()
		expect(whole(folder(dir)) && len(listed) == 1 && len(abandoned(s)[0]) == 2, size, listed, err)
		must.Do(syscall.Unmount(outer.dir, syscall.MNT_DETACH))
	}
	expect(failures > 5 && successes > 0, failures, successes)
}

// filledDisk removes more runs than the reserve alone has room to log.
func filledDisk(outer *Store, _ string) {
	if err := syscall.Mount("tmpfs", outer.dir, "tmpfs", 0, "size=32m"); err != nil {
		fmt.Print("cannot mount: ", err)
		return
	}
	s := Open(filepath.Join(outer.dir, "artifacts"))
	var ids []string
	for i := range 5 * removedAtOnce {
		ids = append(ids, filepath.Base(seal(s, strconv.Itoa(i))))
	}
	must.Do(s.Close())
	err := os.WriteFile(filepath.Join(outer.dir, "filler"), make([]byte, 32<<20), 0o600)
	expect(errors.Is(err, syscall.ENOSPC), err)
	must.Get(s.Remove(context.Background(), ids, false))
	expect(len(must.Get(s.Removed())) == len(ids) && exists(s.path(reserveFile)), "not all are gone, or there is no new reserve")
}

func TestFullDisk(t *testing.T)                  { onItsOwnDisk(t, "small disk") }
func TestRunsAreRemovedOnAFullDisk(t *testing.T) { onItsOwnDisk(t, "filled disk") }

func onItsOwnDisk(t *testing.T, name string) {
	command := child(name, t.TempDir(), "")
	// In namespaces of its own, the child may mount, and nobody else sees it.
	command.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags:  syscall.CLONE_NEWUSER | syscall.CLONE_NEWNS,
		UidMappings: []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}},
	}
	out, err := command.CombinedOutput()
	if command.Process == nil || bytes.HasPrefix(out, []byte("cannot mount")) {
		t.Skipf("needs a private tmpfs: %v %s", err, out)
	}
	if err != nil {
		t.Fatalf("%v: %s", err, out)
	}
}

// smallFiles has writes cut short, which needs no right to mount.
func smallFiles(s *Store, _ string) {
	must.Do(syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 2000, Max: 2000}))
	large := []byte(strings.Repeat("x", 3000))
	w := must.Get(s.Blobs().Create())
	_, writeErr := w.Write(large)
	_, commitErr := w.Commit()
	run := newRun(s, "one")
	run.Files["large"] = large
	_, sealErr := s.Seal(context.Background(), run, whole)
	journal := s.Begin()
	must.Do(journal.Append([]byte("before")))
	for _, err := range []error{writeErr, commitErr, sealErr, journal.Append(large)} {
		expect(errors.Is(err, syscall.EFBIG), err)
	}
	must.Do(journal.Append([]byte("after")))
}

func TestWritesCutShort(t *testing.T) {
	s := open(t, t.TempDir())
	if out, err := child("small files", s.dir, "").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	entries := fmt.Sprintf("%s", abandoned(s)[0])
	if entries != "[before after]" || count(s, runsDir)+count(s, blobsDir+"/sha256") > 0 {
		t.Errorf("journal %s, %d runs", entries, count(s, runsDir))
	}
}
