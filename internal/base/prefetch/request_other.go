//go:build !(amd64 || arm64) || purego

package prefetch

func request(_, _ uintptr) {}
