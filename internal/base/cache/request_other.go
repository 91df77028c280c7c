//go:build !(amd64 || arm64) || purego

package cache

func request(_, _ uintptr) {}
