package ws

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"sync"
	"testing"

	"github.com/coder/websocket"

	"github.com/dunlin-net/dunlin/internal/testing/transporttest"
	"github.com/dunlin-net/dunlin/transport"
)

// directPair returns a server's connection that writes directly, and a peer that reads only when it is told to.
func directPair(t *testing.T) (*conn, *websocket.Conn) {
	t.Helper()
	if !canWriteDirectly {
		t.Skip("all writes are queued on this system")
	}
	n, addr := listen(t, nil)
	peer, _, err := websocket.Dial(t.Context(), "ws://"+addr, nil)
	if err != nil {
		t.Fatal(err)
	}
	peer.SetReadLimit(maxPayload)
	server := n.Accept(t).(*conn)
	t.Cleanup(func() { _ = peer.CloseNow() })
	return server, peer
}

func expectMessage(t *testing.T, peer *websocket.Conn, number, size int) {
	t.Helper()
	kind, got, err := peer.Read(t.Context())
	if err != nil || kind != websocket.MessageBinary || !bytes.Equal(got, transporttest.Numbered(number, size)) {
		t.Fatalf("message %d of %d bytes came as a %v of %d, with error %v", number, size, kind, len(got), err)
	}
}

func TestASocketWithRoomTakesAPacketWithoutAQueue(t *testing.T) {
	server, peer := directPair(t)
	for number, size := range []int{1, twoByteLength - 1, twoByteLength, 4000} {
		server.mu.Lock()
		taken := server.sendDirectly(transporttest.Numbered(number, size))
		server.mu.Unlock()
		if !taken {
			t.Fatalf("a packet of %d bytes was left for the queue", size)
		}
		expectMessage(t, peer, number, size)
	}
}

func TestTheRestOfAPacketFollowsWithoutAnotherSend(t *testing.T) {
	server, peer := directPair(t)
	sent := 0
	for full := false; !full; sent++ {
		transporttest.Send(t, server, transporttest.Numbered(sent, maxDirect))
		full = locked(server, func(c *conn) bool { return c.writing || c.out.count > 0 })()
	}
	for number := range sent {
		expectMessage(t, peer, number, maxDirect)
	}
}

func TestPacketsAndPongsStayWholeWhileASocketFillsAndDrains(t *testing.T) {
	server, peer := directPair(t)
	var pinger sync.WaitGroup
	pinger.Go(func() {
		for range 200 {
			_ = peer.Ping(t.Context()) // a pong out of place fails a read
		}
	})
	t.Cleanup(pinger.Wait)
	random := rand.New(rand.NewPCG(1, 1))
	for range 5 {
		var sizes []int
		for {
			size := 1 + random.IntN(1<<random.IntN(maxSizeBits+1))
			err := server.Send(transporttest.Numbered(len(sizes), size))
			if errors.Is(err, transport.ErrFull) {
				break
			}
			if err != nil {
				t.Fatal(err)
			}
			sizes = append(sizes, size)
		}
		for number, size := range sizes {
			expectMessage(t, peer, number, size)
		}
	}
}
