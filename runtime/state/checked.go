//go:build race || asan || msan

package state

// checked is set in builds that check every memory access.
const checked = true
