package diskcache

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

func add(t *testing.T, cache Cache, key string) {
	t.Helper()
	err := cache.Add(key, func(dir string) error { return os.WriteFile(filepath.Join(dir, "file"), []byte(key), 0o600) })
	if err != nil {
		t.Fatal(err)
	}
}

func readNothing(fs.FS) error { return nil }

func TestOnlyIdleEntriesArePruned(t *testing.T) {
	cache, longAgo := Cache(t.TempDir()), time.Now().Add(-maxIdle-day)
	idle, used := strings.Repeat("1d", 32), strings.Repeat("05", 32)
	add(t, cache, idle)
	add(t, cache, used)
	for _, key := range []string{idle, used} {
		if err := os.Chtimes(filepath.Join(string(cache), key), longAgo, longAgo); err != nil {
			t.Fatal(err)
		}
	}
	cache.Find(used, readNothing)
	add(t, cache, "new")
	for key, want := range map[string]bool{idle: false, used: true, "new": true} {
		if _, found := cache.Find(key, readNothing); found != want {
			t.Errorf("found %s: %v, want %v", key, found, want)
		}
	}
}

func TestThoseUsedLongestAgoMakeRoom(t *testing.T) {
	cache := Cache(t.TempDir())
	used, unused, recent, newest := strings.Repeat("01", 32), strings.Repeat("02", 32), strings.Repeat("03", 32), strings.Repeat("04", 32)
	for i, key := range []string{used, unused, recent, newest} {
		add(t, cache, key)
		if err := os.Chtimes(filepath.Join(string(cache), key), time.Time{}, time.Now().Add(time.Duration(i-5)*time.Hour)); err != nil {
			t.Fatal(err)
		}
	}
	cache.Find(used, readNothing)
	for _, step := range []struct {
		entries int
		left    []string
	}{{3, []string{used, recent, newest}}, {0, []string{newest}}} {
		cache.prune(newest, int64(step.entries*len(newest)))
		if left, _ := fs.Glob(os.DirFS(string(cache)), "*"); !slices.Equal(left, step.left) {
			t.Errorf("with room for %d, %q are left", step.entries, left)
		}
	}
}

func TestWhatIsNoEntryIsNeverPruned(t *testing.T) {
	cache, longAgo := Cache(t.TempDir()), time.Now().Add(-maxIdle-day)
	others := []string{"photos", "draft-2024", strings.Repeat("ab", 32)}
	for _, name := range others {
		dir := filepath.Join(string(cache), name)
		if err := errors.Join(os.Mkdir(dir, 0o700), os.Chtimes(dir, longAgo, longAgo)); err != nil {
			t.Fatal(err)
		}
	}
	add(t, cache, "new")
	if left, _ := os.ReadDir(string(cache)); len(left) != len(others)+1 {
		t.Errorf("only %v are left", left)
	}
}

func TestEntryWithAnExtraFileIsNotFound(t *testing.T) {
	cache := Cache(t.TempDir())
	add(t, cache, "key")
	dir, _ := cache.Find("key", readNothing)
	if err := os.WriteFile(filepath.Join(dir, "extra"), nil, 0o600); err != nil {
		t.Fatal(err)
	}
	if _, found := cache.Find("key", readNothing); found {
		t.Fatal("found it")
	}
}

func TestFailedEntryLeavesNothing(t *testing.T) {
	cache, failure := Cache(t.TempDir()), errors.New("failure")
	if err := cache.Add("key", func(string) error { return failure }); !errors.Is(err, failure) {
		t.Fatalf("got %v", err)
	}
	if left, _ := os.ReadDir(string(cache)); len(left) > 0 {
		t.Fatalf("left %v", left)
	}
}

// Another process may mend an entry between the reading and the checking.
func TestWhatWasReadFromADamagedEntryNeverCounts(t *testing.T) {
	cache := Cache(t.TempDir())
	for _, key := range []string{"key", "mended"} {
		err := cache.Add(key, func(dir string) error {
			// The ballast is checked first, and takes a while.
			return errors.Join(os.WriteFile(filepath.Join(dir, "ballast"), make([]byte, 32<<20), 0o600),
				os.WriteFile(filepath.Join(dir, "file"), []byte("whole"), 0o600))
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	dir := filepath.Join(string(cache), "key")
	if err := os.WriteFile(filepath.Join(dir, "file"), []byte("damaged"), 0o600); err != nil {
		t.Fatal(err)
	}
	var content []byte
	_, found := cache.Find("key", func(files fs.FS) (err error) {
		content, err = fs.ReadFile(files, "file")
		return errors.Join(err, os.Rename(dir, dir+"-gone"), os.Rename(filepath.Join(string(cache), "mended"), dir))
	})
	if found {
		t.Errorf("found %q", content)
	}
}
