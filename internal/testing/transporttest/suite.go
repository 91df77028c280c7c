package transporttest

import (
	"bytes"
	"errors"
	"slices"
	"testing"

	"github.com/dunlin-net/dunlin/transport"
)

// Run runs the conformance suite, opening a network for each of its tests.
func Run(t *testing.T, open func(*testing.T) Network) {
	for _, test := range []struct {
		name string
		run  func(*testing.T, Network)
	}{
		{"idle", idle},
		{"sizes", bothWays(sizes)},
		{"buffers", bothWays(buffers)},
		{"order", bothWays(order)},
		{"slow reader", bothWays(slowReader)},
		{"close", bothWays(closing)},
		{"send while dialling", sendWhileDialling},
		{"many connections", manyConnections},
		{"listener close", listenerClose},
		{"notify", notify},
	} {
		t.Run(test.name, func(t *testing.T) {
			n := open(t)
			t.Cleanup(func() {
				if err := n.Listener.Close(); err != nil {
					t.Errorf("closing the listener: %v", err)
				}
			})
			test.run(t, n)
		})
	}
}

func bothWays(test func(t *testing.T, n Network, from, to transport.Conn)) func(*testing.T, Network) {
	return func(t *testing.T, n Network) {
		t.Run("to server", func(t *testing.T) {
			client, server := n.Connect(t)
			test(t, n, client, server)
		})
		t.Run("to client", func(t *testing.T) {
			client, server := n.Connect(t)
			test(t, n, server, client)
		})
	}
}

func idle(t *testing.T, n Network) {
	client, server := n.Connect(t)
	if c, err := n.Listener.Accept(); c != nil || err != nil {
		t.Errorf("Accept with nobody waiting = %v, %v", c, err)
	}
	for _, c := range []transport.Conn{client, server} {
		if p, err := c.Receive(); p.Data != nil || p.Waited != 0 || err != nil {
			t.Errorf("Receive with nothing sent = %v, %v", p, err)
		}
	}
	a, b := client.Info(), server.Info()
	if a.Reliable != b.Reliable || a.MaxPayload != b.MaxPayload || a.MaxPayload < transport.MinPayload || a.Remote == "" || b.Remote == "" {
		t.Errorf("the ends are described as %+v and %+v", a, b)
	}
}

func sizes(t *testing.T, n Network, from, to transport.Conn) {
	limit := from.Info().MaxPayload
	if err := from.Send(make([]byte, limit+1)); !errors.Is(err, transport.ErrTooLarge) {
		t.Errorf("Send past MaxPayload = %v, want ErrTooLarge", err)
	}
	if err := from.Send(nil); err == nil {
		t.Error("an empty packet was accepted")
	}
	for i, size := range []int{1, 64, 65, 125, 126, transport.MinPayload, limit - 1, limit, 1} {
		Send(t, from, Numbered(i, size))
		if p := n.Expect(t, to, Numbered(i, size)); p.Waited < 0 || p.Waited > patience {
			t.Errorf("Waited = %v", p.Waited)
		}
	}
}

// buffers checks that Send copies, and that Data lasts until the next Receive.
func buffers(t *testing.T, n Network, from, to transport.Conn) {
	data := Numbered(1, 100)
	Send(t, from, data)
	clear(data)
	first := n.Expect(t, to, Numbered(1, 100))
	for i := range 50 {
		Send(t, from, Numbered(2, 100))
		Send(t, to, Numbered(i, 100))
		n.Expect(t, from, Numbered(i, 100))
	}
	if !bytes.Equal(first.Data, Numbered(1, 100)) {
		t.Error("a packet changed before the next Receive")
	}
}

func order(t *testing.T, n Network, from, to transport.Conn) {
	needReliable(t, from)
	for batch := range 5 {
		for i := range 400 {
			Send(t, from, Numbered(batch+i, 4+i))
		}
		for i := range 400 {
			n.Expect(t, to, Numbered(batch+i, 4+i))
		}
	}
}

// slowReader checks that queues are bounded, and that a full one loses nothing.
func slowReader(t *testing.T, n Network, from, to transport.Conn) {
	needReliable(t, from)
	size, sent := from.Info().MaxPayload, 0
	for ; ; sent++ {
		err := from.Send(Numbered(sent, size))
		if errors.Is(err, transport.ErrFull) {
			break
		}
		if err != nil || sent*size > 128<<20 {
			t.Fatalf("after %d unread bytes, Send = %v, want ErrFull", sent*size, err)
		}
	}
	for i := range sent {
		n.Expect(t, to, Numbered(i, size))
	}
	Send(t, from, []byte("again"))
	n.Expect(t, to, []byte("again"))
}

func needReliable(t *testing.T, c transport.Conn) {
	if !c.Info().Reliable {
		t.Skip("only reliable connections promise this")
	}
}

func closing(t *testing.T, n Network, from, to transport.Conn) {
	Send(t, to, []byte("never read"))
	reliable := from.Info().Reliable
	var sent [][]byte
	for i := range 100 {
		sent = append(sent, Numbered(i, 1000))
		// Datagrams may find the link full. A goodbye must get through even then.
		if err := from.Send(sent[i]); err != nil && (reliable || !errors.Is(err, transport.ErrFull)) {
			t.Fatalf("Send = %v", err)
		} else if err != nil {
			break
		}
	}
	from.Close()
	from.Close()
	expectLast(t, n, to, sent)
	for _, c := range []transport.Conn{to, to, from} {
		_ = n.ExpectEnd(t, c)
		if err := c.Send([]byte("late")); !errors.Is(err, transport.ErrClosed) {
			t.Errorf("Send after the end = %v, want ErrClosed", err)
		}
	}
}

// expectLast checks what arrives before the end: all that was sent or, as datagrams, the last of it and nothing strange.
func expectLast(t *testing.T, n Network, c transport.Conn, sent [][]byte) {
	t.Helper()
	got := n.Drain(t, c)
	among := func(all [][]byte, p []byte) bool {
		return slices.ContainsFunc(all, func(q []byte) bool { return bytes.Equal(p, q) })
	}
	switch {
	case c.Info().Reliable && !slices.EqualFunc(got, sent, bytes.Equal):
		t.Errorf("the %d packets received are not the %d sent", len(got), len(sent))
	case slices.ContainsFunc(got, func(p []byte) bool { return !among(sent, p) }):
		t.Error("received a packet that was not sent")
	case slices.ContainsFunc(sent[max(len(sent)-3, 0):], func(p []byte) bool { return !among(got, p) }):
		t.Error("one of the last packets was lost")
	}
}

func sendWhileDialling(t *testing.T, n Network) {
	client := n.Dialer.Dial()
	Send(t, client, []byte("hello and goodbye"))
	client.Close()
	expectLast(t, n, n.Accept(t), [][]byte{[]byte("hello and goodbye")})
}

func manyConnections(t *testing.T, n Network) {
	var clients, servers [20]transport.Conn
	remotes := map[string]bool{}
	for i := range clients {
		clients[i], servers[i] = n.Connect(t)
		remotes[servers[i].Info().Remote] = true
	}
	if len(remotes) != len(clients) {
		t.Errorf("%d clients go by %d names", len(clients), len(remotes))
	}
	clients[0].Close()
	for i := 1; i < len(clients); i++ {
		Send(t, clients[i], Numbered(i, 8))
		Send(t, servers[i], Numbered(-i, 8))
	}
	for i := 1; i < len(clients); i++ {
		n.Expect(t, servers[i], Numbered(i, 8))
		n.Expect(t, clients[i], Numbered(-i, 8))
	}
}

func listenerClose(t *testing.T, n Network) {
	client, server := n.Connect(t)
	unaccepted := n.Dialer.Dial()
	defer unaccepted.Close()
	if err := n.Listener.Close(); err != nil {
		t.Fatal(err)
	}
	if c, err := n.Listener.Accept(); c != nil || err == nil {
		t.Errorf("Accept after Close = %v, %v", c, err)
	}
	late := n.Dialer.Dial()
	defer late.Close()
	_ = n.ExpectEnd(t, unaccepted)
	_ = n.ExpectEnd(t, late)
	Send(t, server, []byte("still open"))
	n.Expect(t, client, []byte("still open"))
}
