//go:build e2e && !linux

package e2e

import "syscall"

// dieWithParent has no means outside Linux, where only the clean-ups stop a server.
func dieWithParent() *syscall.SysProcAttr { return nil }
