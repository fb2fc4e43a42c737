package sandbox

import "syscall"

// childAttributes makes the control plane die with its parent, even when that is killed or a test times out.
func childAttributes() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
}
