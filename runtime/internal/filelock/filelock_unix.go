//go:build unix

package filelock

import "syscall"

const errHeld = syscall.EWOULDBLOCK

func take(fd uintptr) error { return syscall.Flock(int(fd), syscall.LOCK_EX|syscall.LOCK_NB) }
