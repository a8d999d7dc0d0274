package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/spanseal/spanseal/plugins/builds"
)

// fillingDisk runs a batch on disks of several sizes, all too small, and copies
// out what each then holds.
const fillingDisk = `
for size in 8 40 $(for more in 40 100 300 600 1200; do echo $((READER + more)); done); do
	mkdir disk && mount -t tmpfs -o size=${size}k tmpfs disk || exit 77
	spanseal batch specs.jsonl --concurrency 4 --json --artifacts-dir disk/artifacts > $size.out 2> $size.err
	echo $? > $size.status
	cp -r disk $size && umount disk && rmdir disk || exit 1
done`

func TestAFullDiskLeavesEveryRunWholeOrAbsent(t *testing.T) {
	o := busyOffice(t, answerYes)
	script := o.command("sh", "-c", fillingDisk)
	script.Env = append(script.Environ(), fmt.Sprint("READER=", len(builds.Named("text").Module())>>10))
	// In namespaces of its own, the script may mount, and nobody else sees it.
	script.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags:  syscall.CLONE_NEWUSER | syscall.CLONE_NEWNS,
		UidMappings: []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}},
	}
	out, err := script.CombinedOutput()
	if script.Process == nil || script.ProcessState.ExitCode() == 77 {
		t.Skipf("needs a private tmpfs: %v %s", err, out)
	} else if err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	statuses, _ := filepath.Glob(filepath.Join(o.dir, "*.status"))
	total := 0
	for _, status := range statuses {
		disk := &office{t, strings.TrimSuffix(status, ".status")}
		read := func(suffix string) string {
			text, err := os.ReadFile(disk.dir + suffix)
			o.ok(err)
			return string(text)
		}
		o.wantAll(read(".status")+read(".err"), "1\n", "no space left on device")
		reported := runIDs(read(".out"))
		if kept, _ := filepath.Glob(filepath.Join(disk.dir, "artifacts", "runs", "*")); len(kept)+len(reported) > 0 {
			disk.wantWhole("replay", reported)
		}
		disk.spanseal(0, "recover")
		total += len(reported)
	}
	if total == 0 {
		t.Error("no disk had room for a run")
	}
}
