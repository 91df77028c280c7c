package ws

import (
	"bytes"
	"encoding/binary"
	"net"
	"sync"
	"syscall"
)

// directWriter lets a server's Send write to a socket that has room, which saves waking a goroutine for each packet.
// The library writes through it too, so that no frame ever lands inside another.
type directWriter struct {
	stream net.Conn
	raw    syscall.RawConn
	// attempt is writeUnsent, bound once so that no call allocates.
	attempt func(socket uintptr)

	mu sync.Mutex
	// unsent is the end of a frame that the socket has not taken yet.
	unsent []byte
}

// newDirectWriter returns nil unless a stream is a bare TCP socket. Whatever wraps one, as TLS does, must see every byte.
func newDirectWriter(stream net.Conn) *directWriter {
	tcp, bare := stream.(*net.TCPConn)
	if !bare || !canWriteDirectly {
		return nil
	}
	raw, err := tcp.SyscallConn()
	if err != nil {
		return nil
	}
	w := &directWriter{stream: stream, raw: raw}
	w.attempt = w.writeUnsent
	return w
}

// A frame's head is as in section 5.2 of RFC 6455. A server masks nothing.
const (
	finalBinaryFrame = 0x82
	// A length below twoByteLength stands in its place.
	twoByteLength = 126
	// maxDirect leaves room in a scratch for the head.
	maxDirect = maxPayload - 4
)

func appendFrame(frame, data []byte) []byte {
	if len(data) < twoByteLength {
		frame = append(frame, finalBinaryFrame, byte(len(data)))
	} else {
		frame = append(frame, finalBinaryFrame, twoByteLength)
		frame = binary.BigEndian.AppendUint16(frame, uint16(len(data)))
	}
	return append(frame, data...)
}

// tryMessage writes as much of a message as it can without waiting. One that is begun must be finished before the next is tried.
func (w *directWriter) tryMessage(data []byte) (begun, finished bool) {
	if len(data) > maxDirect || !w.mu.TryLock() {
		return false, false
	}
	defer w.mu.Unlock()
	buffer := scratchPool.Get().(*scratch)
	defer scratchPool.Put(buffer)
	frame := appendFrame(buffer[:0], data)
	w.unsent = frame
	_ = w.raw.Control(w.attempt) // after a failure nothing is written, and the writer finds the cause
	rest := w.unsent
	w.unsent = nil
	begun, finished = len(rest) < len(frame), len(rest) == 0
	if begun && !finished {
		w.unsent = bytes.Clone(rest)
	}
	return begun, finished
}

func (w *directWriter) writeUnsent(socket uintptr) {
	w.unsent = w.unsent[writeWithoutWaiting(socket, w.unsent):]
}

// finish waits until the socket has taken the message that was begun.
func (w *directWriter) finish() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.flush()
}

// Write is for the library, and waits.
func (w *directWriter) Write(p []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if err := w.flush(); err != nil {
		return 0, err
	}
	return w.stream.Write(p)
}

func (w *directWriter) flush() error {
	if len(w.unsent) == 0 {
		return nil
	}
	_, err := w.stream.Write(w.unsent)
	w.unsent = nil
	return err
}
