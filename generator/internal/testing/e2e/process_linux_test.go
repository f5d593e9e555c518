//go:build e2e

package e2e

import "syscall"

// dieWithParent covers the exits that skip every clean-up: a panic, a time-out, a kill.
func dieWithParent() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
}
