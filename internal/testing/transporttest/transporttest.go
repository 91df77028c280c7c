// Package transporttest checks that a transport keeps the promises of package transport.
package transporttest

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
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
	server = n.Accept(t)
	n.Until(t, "the client to choose its transport", func() bool { return client.Info().Remote != "" })
	return client, server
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

// Drain waits for the connection to end, and returns the packets that came first.
func (n Network) Drain(t testing.TB, c transport.Conn) (packets [][]byte) {
	t.Helper()
	for {
		p, err := n.next(t, c)
		if errors.Is(err, transport.ErrClosed) {
			return packets
		} else if err != nil {
			t.Fatalf("Receive = %v, want ErrClosed", err)
		}
		packets = append(packets, bytes.Clone(p.Data))
	}
}

// Main runs a package's tests, and fails it if they leave a goroutine behind.
func Main(m *testing.M) {
	before := runtime.NumGoroutine()
	code := m.Run()
	for start := time.Now(); code == 0 && runtime.NumGoroutine() > before; runtime.Gosched() {
		if time.Since(start) > patience {
			stacks := make([]byte, 1<<20)
			fmt.Printf("goroutines were left behind:\n%s\n", stacks[:runtime.Stack(stacks, true)])
			code = 1
		}
	}
	os.Exit(code)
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
