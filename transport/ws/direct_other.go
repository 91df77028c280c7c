//go:build !unix

package ws

// A write to a socket may block here, so all go through the writer's goroutine.
const canWriteDirectly = false

func writeWithoutWaiting(uintptr, []byte) int { return 0 }
