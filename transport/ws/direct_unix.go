//go:build unix && !linux

package ws

import "syscall"

const canWriteDirectly = true

// writeWithoutWaiting returns how many bytes a socket of package net has taken. Those never block.
func writeWithoutWaiting(socket uintptr, p []byte) int {
	n, _ := syscall.Write(int(socket), p) // a failure takes none
	return max(n, 0)
}
