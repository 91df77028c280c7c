// Package transporttest checks that a transport keeps the promises of package transport.
package transporttest

import (
	"bytes"
	"encoding/binary"
	"errors"
	"runtime"
	"testing"
	"time"

	"github.com/dunlin-net/dunlin/transport"
)

// patience is only ever used up by a test that fails.
const patience = 30 * time.Second

// Network is a fresh listener and a way to it, over a link that loses nothing or is
// reliable. One goroutine at a time may use it.
type Network struct {
	Listener transport.Listener
	Dialer   transport.Dialer
	// Step lets a little virtual time pass. It is nil for real sockets.
	Step func()
}

// Until polls until done returns true, and fails the test if that never happens.
func (n Network) Until(t testing.TB, what string, done func() bool) {
	t.Helper()
	for start := time.Now(); !done(); runtime.Gosched() {
		if time.Since(start) > patience {
			t.Fatalf("gave up waiting for %s", what)
		}
		if n.Step != nil {
			n.Step()
		}
	}
}

// Accept waits for a connection, which is closed when the test ends.
func (n Network) Accept(t testing.TB) (c transport.Conn) {
	t.Helper()
	n.Until(t, "a connection", func() bool {
		var err error
		if c, err = n.Listener.Accept(); err != nil {
			t.Fatalf("Accept: %v", err)
		}
		return c != nil
	})
	t.Cleanup(c.Close)
	return c
}

// Connect returns both ends of a new connection, which is closed when the test ends.
func (n Network) Connect(t testing.TB) (client, server transport.Conn) {
	t.Helper()
	client = n.Dialer.Dial()
	t.Cleanup(client.Close)
	return client, n.Accept(t)
}

func (n Network) next(t testing.TB, c transport.Conn) (p transport.Packet, err error) {
	t.Helper()
	n.Until(t, "a packet or the end of the connection", func() bool {
		p, err = c.Receive()
		return p.Data != nil || err != nil
	})
	return p, err
}

// Expect waits for the next packet, which must hold want.
func (n Network) Expect(t testing.TB, c transport.Conn, want []byte) transport.Packet {
	t.Helper()
	p, err := n.next(t, c)
	if err != nil || !bytes.Equal(p.Data, want) {
		t.Fatalf("received %d bytes %.16x, error %v; want %d bytes %.16x", len(p.Data), p.Data, err, len(want), want)
	}
	return p
}

// ExpectEnd waits for the connection to end with no further packet, and returns the cause.
func (n Network) ExpectEnd(t testing.TB, c transport.Conn) error {
	t.Helper()
	p, err := n.next(t, c)
	if p.Data != nil || !errors.Is(err, transport.ErrClosed) {
		t.Fatalf("received %d bytes, error %v; want ErrClosed", len(p.Data), err)
	}
	return err
}

// Send sends a packet, which must be accepted.
func Send(t testing.TB, c transport.Conn, data []byte) {
	t.Helper()
	if err := c.Send(data); err != nil {
		t.Fatalf("sending %d bytes: %v", len(data), err)
	}
}

// Numbered returns a packet whose every part depends on its number. Given four
// bytes or more, it starts with that number, little-endian.
func Numbered(number, size int) []byte {
	data := make([]byte, 0, size+3)
	for word := uint32(number); len(data) < size; word = word*31 + 7 {
		data = binary.LittleEndian.AppendUint32(data, word)
	}
	return data[:size]
}
