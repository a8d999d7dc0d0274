package compiler

import (
	"syscall"
	"time"

	"golang.org/x/sys/windows"
)

// apartFromTerminal keeps Ctrl-C from a child, and gives it no window.
func apartFromTerminal() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: windows.CREATE_NO_WINDOW}
}

// processorTime is what this process has used on all cores.
func processorTime() time.Duration {
	var created, exited, kernel, user windows.Filetime
	_ = windows.GetProcessTimes(windows.CurrentProcess(), &created, &exited, &kernel, &user) // it fails only on bad arguments
	const tick = 100 * time.Nanosecond
	span := func(t windows.Filetime) time.Duration {
		return tick * (time.Duration(t.HighDateTime)<<32 | time.Duration(t.LowDateTime))
	}
	return span(kernel) + span(user)
}
