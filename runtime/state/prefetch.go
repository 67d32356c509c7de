//go:build amd64 || arm64

package state

import "unsafe"

// prefetch starts loading the 32 bytes or more at an address into the CPU's cache, and does not wait for it.
//
//go:noescape
func prefetch(address unsafe.Pointer)
