package ws

import (
	"syscall"
	"unsafe"
)

const canWriteDirectly = true

// writeWithoutWaiting returns how many bytes a socket of package net has taken. Those never block,
// so the scheduler need not be told of the call, and does not hand the tick's processor to another thread.
func writeWithoutWaiting(socket uintptr, p []byte) int {
	n, _, errno := syscall.RawSyscall(syscall.SYS_WRITE, socket, uintptr(unsafe.Pointer(unsafe.SliceData(p))), uintptr(len(p)))
	if errno != 0 {
		return 0
	}
	return int(n)
}
