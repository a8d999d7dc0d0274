package disk

import (
	"os"
	"time"
)

// Stamp names one state of one file. It holds the change time, which every
// write moves and which, unlike the modification time, cannot be set back.
type Stamp struct {
	device, inode uint64
	size          int64
	changed       time.Time
	// Linked says that the file has other names.
	Linked bool
}

// StampOf returns the stamp of an open file, and whether any later write is
// sure to alter it.
func StampOf(file *os.File) (Stamp, bool) {
	stamp, err := readStamp(file)
	return stamp, err == nil && Settled(stamp.changed)
}

// Settled reports whether a file's time is old enough that a write from now on
// would get another. File systems read a clock that moves in ticks.
func Settled(changed time.Time) bool {
	tick := 20 * time.Millisecond
	if changed.Nanosecond() == 0 {
		tick = 2 * time.Second
	}
	return time.Since(changed) > tick
}
