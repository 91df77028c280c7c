//go:build (amd64 || arm64) && !purego

package prefetch

// request prefetches each 64-byte line of a stretch of memory. No address can make it fault.
func request(address, size uintptr)
