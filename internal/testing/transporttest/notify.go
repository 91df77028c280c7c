package transporttest

import (
	"sync/atomic"
	"testing"

	"github.com/dunlin-net/dunlin/transport"
)

// notify checks a listener that is a transport.Notifier, and its connections.
func notify(t *testing.T, n Network) {
	if _, ok := n.Listener.(transport.Notifier); !ok {
		t.Skip("the listener is only polled")
	}
	var client transport.Conn
	expectWake(t, n, n.Listener, "a connection", func() { client = n.Dialer.Dial() })
	t.Cleanup(client.Close)
	server := n.Accept(t)
	n.Until(t, "the client to choose its transport", func() bool { return client.Info().Remote != "" })

	expectWake(t, n, server, "a packet", func() { Send(t, client, []byte("hello")) })
	n.Expect(t, server, []byte("hello"))

	// This one has sent nothing, since a transport may repeat its last packets as it closes.
	client, server = n.Connect(t)
	expectWake(t, n, server, "the end of the connection", client.Close)
	_ = n.ExpectEnd(t, server) // it checks the cause
	expectWake(t, n, n.Listener, "the end of the listener", func() { _ = n.Listener.Close() })
}

// expectWake checks that a cause wakes a sleeper, and then at once one that comes too late for it.
func expectWake(t *testing.T, n Network, source any, what string, cause func()) {
	t.Helper()
	var wakes atomic.Int32
	wake := func() { wakes.Add(1) }
	if !transport.Notify(source, wake) || wakes.Load() != 0 {
		t.Fatalf("before %s, Notify has failed, or woken %d times", what, wakes.Load())
	}
	cause()
	n.Until(t, "a wake for "+what, func() bool { return wakes.Load() > 0 })
	if !transport.Notify(source, wake) || wakes.Load() != 2 {
		t.Fatalf("with %s waiting, two requests have had %d wakes", what, wakes.Load())
	}
}
