package relay

import (
	"os/exec"
	"unsafe"

	"golang.org/x/sys/windows"
)

var inherited = []string{"PATH", "PATHEXT", "COMSPEC", "SYSTEMROOT", "TEMP", "APPDATA", "LOCALAPPDATA"}

// startTied starts a command that dies with its children when killAll is called,
// or when this process ends. Either closes the only handle of its job.
func startTied(command *exec.Cmd) (killAll func(), err error) {
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return nil, err
	}
	killAll = func() { _ = windows.CloseHandle(job) }
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
	_, err = windows.SetInformationJobObject(job, windows.JobObjectExtendedLimitInformation, uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits)))
	if err == nil {
		err = command.Start()
	}
	if err == nil {
		err = join(job, command)
	}
	if err != nil {
		killAll()
		return nil, err
	}
	return killAll, nil
}

// join puts a command that has just started into a job, or else kills it.
func join(job windows.Handle, command *exec.Cmd) error {
	handle, err := windows.OpenProcess(windows.PROCESS_SET_QUOTA|windows.PROCESS_TERMINATE, false, uint32(command.Process.Pid))
	if err == nil {
		err = windows.AssignProcessToJobObject(job, handle)
		_ = windows.CloseHandle(handle)
	}
	if err != nil {
		_ = command.Process.Kill()
		_ = command.Wait()
	}
	return err
}
