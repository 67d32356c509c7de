//go:build !race && !asan && !msan

package state

const checked = false
