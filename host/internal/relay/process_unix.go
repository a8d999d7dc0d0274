//go:build unix

package relay

import (
	"os/exec"
	"syscall"
)

var inherited = []string{"PATH"}

// guardScript waits for the end of its input, and then kills its process group.
const guardScript = `trap '' HUP INT TERM; read -r line; kill -s KILL 0`

// startTied starts a command that dies with its children when killAll is called,
// or when this process ends. A process that is killed can clean nothing up, so
// the command joins the group of a guard, whose input the system then closes.
func startTied(command *exec.Cmd) (killAll func(), err error) {
	guard := exec.Command("/bin/sh", "-c", guardScript)
	guard.Env, guard.SysProcAttr = []string{}, &syscall.SysProcAttr{Setpgid: true}
	// guard holds the pipe open until it is waited for.
	if _, err := guard.StdinPipe(); err != nil {
		return nil, err
	}
	if err := guard.Start(); err != nil {
		return nil, err
	}
	killAll = func() {
		_ = syscall.Kill(-guard.Process.Pid, syscall.SIGKILL)
		_ = guard.Wait()
		if command.Process != nil {
			_ = command.Process.Kill() // it may have made a group of its own
		}
	}
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: guard.Process.Pid}
	if err := command.Start(); err != nil {
		killAll()
		return nil, err
	}
	return killAll, nil
}
