package reliable

import (
	"fmt"
	"slices"
	"testing"

	"github.com/dunlin-net/dunlin/transport"
)

// orderedConn keeps what is sent over a transport that loses nothing.
type orderedConn struct {
	transport.Conn
	sent [][]byte
}

func (*orderedConn) Info() transport.Info { return transport.Info{Reliable: true, MaxPayload: 1 << 16} }

func (c *orderedConn) Send(packet []byte) error {
	c.sent = append(c.sent, slices.Clone(packet))
	return nil
}

func TestALoneMessageTakesOneByteWhileFewAreUnderWay(t *testing.T) {
	options := Options{SendWindow: 99, ReceiveWindow: 99, MaxMessage: 9, Lone: true, First: numberMask - 20}
	from, to := New(options), New(options)
	var conn orderedConn
	var want []string
	for i := range 40 {
		want = append(want, fmt.Sprintf("%02d", i))
		from.Write([]byte(want[i]))
		if _, err := from.Flush(&conn, 0, 999, new([]byte)); err != nil {
			t.Fatal(err)
		}
	}
	if len(conn.sent[30]) != 1+2 || len(conn.sent[31]) != 3+2 {
		t.Errorf("the packets are % x", conn.sent)
	}
	// A page that simulates a bad network drops and reorders behind its socket.
	var got inbox
	slices.Reverse(conn.sent)
	receive(t, to, 0, &got, conn.sent...)
	receive(t, to, 0, &got, conn.sent[:20]...)
	if !slices.Equal(got.messages, want) {
		t.Errorf("got %q", got.messages)
	}
}

func TestALonePacketMustHoldAMessage(t *testing.T) {
	for _, bad := range [][]byte{{0xc0}, {0x80}, {0x80, 0, 0}, append([]byte{0xc0}, make([]byte, SegmentSize+1)...)} {
		if err := busyLink().Receive(bad, 0, new(inbox)); err == nil {
			t.Errorf("% x is accepted", bad)
		}
	}
}
