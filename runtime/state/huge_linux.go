package state

import "syscall"

// adviseHuge asks for huge pages. A kernel that has none refuses, which costs only speed.
func adviseHuge(memory []byte) { _ = syscall.Madvise(memory, syscall.MADV_HUGEPAGE) }
