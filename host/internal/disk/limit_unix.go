//go:build unix

package disk

import (
	"math"
	"syscall"
)

// OpenFileLimit returns how many files the process may have open.
func OpenFileLimit() int {
	var limit syscall.Rlimit
	if syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit) != nil {
		return math.MaxInt32
	}
	return int(min(limit.Cur, math.MaxInt32))
}
