package store

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/spanseal/spanseal/host/internal/blob"
	"github.com/spanseal/spanseal/host/internal/testkit/must"
	"github.com/spanseal/spanseal/host/record"
)

const childVariable = "SPANSEAL_TEST_STORE_CHILD"

// children are the jobs that the test binary does when it is started as a child.
var children = map[string]func(s *Store, seed string){"batch": batch}

func TestMain(m *testing.M) {
	if job := children[os.Getenv(childVariable)]; job != nil {
		job(Open(os.Args[1]), os.Args[2])
		return
	}
	os.Exit(m.Run())
}

func child(job, dir, seed string) *exec.Cmd {
	command := exec.Command(os.Args[0], dir, seed)
	command.Env = append(os.Environ(), childVariable+"="+job)
	return command
}

// batch seals until it is killed or its parent goes, and prints what it has
// been promised. Some of its runs are those of every other batch too.
func batch(s *Store, seed string) {
	fmt.Println("started")
	for worker := range 4 {
		go func() {
			for i := 0; ; i++ {
				name := fmt.Sprint(seed, "-", worker, "-", i)
				if worker == 0 {
					name = "common-" + strconv.Itoa(i)
				}
				journal := s.Begin()
				if worker == 1 {
					must.Do(journal.Append([]byte(name), must.Get(s.Blobs().Put([]byte("reply to "+name)))))
					fmt.Println("journalled", name)
				}
				seal(s, name, "corpus", "reply to "+name)
				fmt.Println("sealed", name)
				must.Do(journal.Discard())
			}
		}()
	}
	must.Get(io.Copy(io.Discard, os.Stdin))
}

// killBatch starts a batch, kills it after a while, and returns its lines.
func killBatch(t *testing.T, dir, seed string, after time.Duration) (lines []string) {
	command := child("batch", dir, seed)
	var stderr strings.Builder
	command.Stderr = &stderr
	must.Get(command.StdinPipe())
	out := bufio.NewScanner(must.Get(command.StdoutPipe()))
	must.Do(command.Start())
	out.Scan()
	time.AfterFunc(after, func() { _ = command.Process.Kill() })
	for out.Scan() {
		lines = append(lines, out.Text())
	}
	if err := command.Wait(); stderr.Len() > 0 {
		t.Errorf("%v: %s", err, &stderr)
	}
	return lines
}

func TestKilledBatchesBesidePruning(t *testing.T) {
	const kills, processes = 200, 2
	s := open(t, t.TempDir())
	said := make([][]string, kills)
	var batches, pruner sync.WaitGroup
	for process := range processes {
		batches.Go(func() {
			random := rand.New(rand.NewPCG(1, uint64(process)))
			for i := process; i < kills; i += processes {
				said[i] = killBatch(t, s.dir, strconv.Itoa(i), time.Duration(random.IntN(40_000))*time.Microsecond)
			}
		})
	}
	ctx, stop := context.WithCancel(t.Context())
	pruner.Go(func() {
		for ; ctx.Err() == nil; time.Sleep(50 * time.Millisecond) {
			if _, err := s.Prune(context.Background(), false); err != nil {
				t.Error(err)
			}
		}
	})
	batches.Wait()
	stop()
	pruner.Wait()
	must.Get(s.Prune(t.Context(), false))

	recovered := 0
	must.Do(s.Recover(func(entries [][]byte) error {
		recovered++
		run := newRun(s, string(entries[0]))
		run.Blobs = []record.Digest{record.Sum(append([]byte("reply to "), entries[0]...))}
		_, err := s.Seal(t.Context(), run, whole)
		return err
	}))
	lines := slices.Concat(said...)
	for _, line := range lines {
		_, name, _ := strings.Cut(line, " ")
		if _, _, err := s.Find(idFor(name)); err != nil {
			t.Errorf("%s: %v", line, err)
		}
	}
	used := map[record.Digest]bool{}
	for _, entry := range must.Get(os.ReadDir(s.path(runsDir))) {
		dir := s.path(runsDir, entry.Name())
		if !whole(folder(dir)) {
			t.Errorf("%s is not whole", dir)
		}
		for _, digest := range must.Get(blobsOf(dir)) {
			used[digest] = true
		}
	}
	listed, err := s.List()
	must.Do(err)
	must.Do(s.Close())
	must.Get(s.Prune(t.Context(), false))
	stored := must.Get(blob.List(s.path(blobsDir, "sha256")))
	if len(listed) != count(s, runsDir) || len(stored) != len(used) || count(s, damagedDir)+count(s, journalsDir)+count(s, buildingDir) > 0 {
		t.Errorf("%d of %d runs listed, %d blobs stored of %d used, or something left over", len(listed), count(s, runsDir), len(stored), len(used))
	}
	if t.Logf("%d promises, %d runs, %d recovered", len(lines), len(listed), recovered); len(lines) == 0 {
		t.Error("every batch was killed before it did anything")
	}
}
