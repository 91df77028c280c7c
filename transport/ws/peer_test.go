package ws

import (
	"bufio"
	"errors"
	"io"
	"net"
	"net/http"
	"testing"
	"time"

	"github.com/coder/websocket"

	"github.com/dunlin-net/dunlin/internal/testing/transporttest"
	"github.com/dunlin-net/dunlin/transport"
)

// rawClient upgrades a TCP connection by hand, for peers that do not behave.
func rawClient(t *testing.T, addr string) *net.TCPConn {
	t.Helper()
	c, err := net.Dial("tcp", addr)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = c.Close() })
	write(t, c, "GET / HTTP/1.1\r\nHost: test\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n"+
		"Sec-WebSocket-Version: 13\r\nSec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n\r\n")
	if r, err := http.ReadResponse(bufio.NewReader(c), nil); err != nil || r.StatusCode != http.StatusSwitchingProtocols {
		t.Fatalf("upgrade: %v, %v", r, err)
	}
	return c.(*net.TCPConn)
}

func write(t *testing.T, w io.Writer, s string) {
	t.Helper()
	if _, err := io.WriteString(w, s); err != nil {
		t.Fatal(err)
	}
}

// Frames from a client, masked with zeros.
const (
	firstHalf  = "\x02\x82\x00\x00\x00\x00ab"
	secondHalf = "\x80\x82\x00\x00\x00\x00cd"
)

func TestBadMessagesEndOneConnection(t *testing.T) {
	n, addr := listen(t, nil)
	client, server := n.Connect(t)
	for _, c := range []struct {
		kind   websocket.MessageType
		size   int
		cause  string
		status websocket.StatusCode
	}{
		{websocket.MessageText, 5, "text message", websocket.StatusUnsupportedData},
		{websocket.MessageBinary, 0, "empty message", websocket.StatusUnsupportedData},
		{websocket.MessageBinary, maxPayload + 1, "more than 65536 bytes", websocket.StatusMessageTooBig},
		{websocket.MessageBinary, 3 * maxPayload, "more than 65536 bytes", websocket.StatusMessageTooBig},
	} {
		peer, _, err := websocket.Dial(t.Context(), "ws://"+addr, nil)
		if err != nil {
			t.Fatal(err)
		}
		if err := peer.Write(t.Context(), c.kind, make([]byte, c.size)); err != nil {
			t.Fatal(err)
		}
		wantError(t, n.ExpectEnd(t, n.Accept(t)), c.cause)
		if _, _, err := peer.Read(t.Context()); websocket.CloseStatus(err) != c.status {
			t.Errorf("%s: the peer was told %v, want %v", c.cause, err, c.status)
		}
	}
	transporttest.Send(t, client, []byte("unharmed"))
	n.Expect(t, server, []byte("unharmed"))
}

func TestMessageCutShortIsNotDelivered(t *testing.T) {
	n, addr := listen(t, nil)
	peer := rawClient(t, addr)
	write(t, peer, firstHalf+secondHalf+firstHalf)
	if err := peer.CloseWrite(); err != nil {
		t.Fatal(err)
	}
	server := n.Accept(t)
	n.Expect(t, server, []byte("abcd"))
	wantError(t, n.ExpectEnd(t, server), "hung up")
}

func TestFullReceiveQueueStopsReading(t *testing.T) {
	for size, want := range map[int]int{4: maxQueuedPackets, maxPayload: maxReceiveBytes / maxPayload} {
		n, _ := listen(t, nil)
		client, server := n.Connect(t)
		for i := range 3 * want {
			n.Until(t, "room to send", func() bool { return client.Send(transporttest.Numbered(i, size)) == nil })
		}
		for i := range 3 * want {
			held := min(want, 3*want-i)
			n.Until(t, "a queue that is exactly full", locked(server, func(c *conn) bool { return c.in.count == held }))
			n.Expect(t, server, transporttest.Numbered(i, size))
		}
	}
}

func TestCloseGivesUpOnAPeerThatStalls(t *testing.T) {
	for name, stall := range map[string]func(*testing.T, transport.Conn, io.Writer){
		"silent": func(*testing.T, transport.Conn, io.Writer) {},
		"in the middle of a frame": func(t *testing.T, _ transport.Conn, peer io.Writer) {
			write(t, peer, firstHalf[:7])
		},
		"not reading": func(t *testing.T, server transport.Conn, _ io.Writer) {
			// More than the kernel will take, however soon the writer hands it over.
			c := server.(*conn)
			c.mu.Lock()
			defer c.mu.Unlock()
			for range 256 {
				c.out.push(newMessage(make([]byte, maxPayload)))
			}
			if c.out.fits(1, maxSendBytes) {
				t.Error("the send queue is not full")
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			n, addr := listen(t, &Options{FlushTimeout: 10 * time.Millisecond})
			peer := rawClient(t, addr)
			server := n.Accept(t)
			stall(t, server, peer)
			server.Close()
			h := n.Listener.(*Listener).handler
			n.Until(t, "the goroutines to finish", func() bool {
				h.mu.Lock()
				defer h.mu.Unlock()
				return len(h.running) == 0
			})
		})
	}
}

func TestListenerCloseWaitsForGoodbyes(t *testing.T) {
	n, _ := listen(t, &Options{FlushTimeout: time.Minute})
	client, server := n.Connect(t)
	for i := range 100 {
		transporttest.Send(t, server, transporttest.Numbered(i, 1000))
	}
	server.Close()
	if err := n.Listener.Close(); err != nil {
		t.Fatal(err)
	}
	// The closing handshake is over, so the client holds everything without a wait.
	for i := range 100 {
		if p, err := client.Receive(); len(p.Data) != 1000 {
			t.Fatalf("packet %d had not arrived; error %v", i, err)
		}
	}
	wantError(t, n.ExpectEnd(t, client), "closed by the peer")
	if _, err := n.Listener.Accept(); !errors.Is(err, transport.ErrClosed) {
		t.Errorf("Accept = %v, want ErrClosed", err)
	}
}
