package reliable

import (
	"encoding/binary"
	"errors"
	"slices"
	"strings"
	"testing"
	"time"
)

func ack(next uint64, spans ...byte) []byte {
	return append(appendUint24([]byte{ackFlag | byte(len(spans)/2)}, uint32(next&numberMask)), spans...)
}

func piece(head uint32, data string) []byte {
	return append(binary.AppendUvarint(appendUint24(nil, head), uint64(len(data))), data...)
}

func packet(pieces ...[]byte) []byte { return append([]byte{0}, slices.Concat(pieces...)...) }

const whole = firstFlag | lastFlag

// busyLink has sent segments 0 to 3, of one byte each, and not yet sent segment 4.
func busyLink() *Link {
	l := New(Options{SendWindow: 4, ReceiveWindow: 8, MaxMessage: 2000})
	for _, b := range []byte("abcde") {
		l.Write([]byte{b})
	}
	flush(l, 0)
	return l
}

func receive(t *testing.T, l *Link, at time.Duration, h Handler, packets ...[]byte) {
	t.Helper()
	for _, p := range packets {
		if err := l.Receive(p, at, h); err != nil {
			t.Fatalf("% x: %v", p, err)
		}
	}
}

func expectSent(t *testing.T, l *Link, now time.Duration, want ...[]byte) {
	t.Helper()
	if got := flush(l, now); !slices.EqualFunc(got, want, slices.Equal) {
		t.Fatalf("sent % x, want % x", got, want)
	}
}

func TestBadPackets(t *testing.T) {
	full := strings.Repeat("x", SegmentSize)
	for _, c := range []struct {
		packet []byte
		want   string
	}{
		{nil, "bad header"},
		{[]byte{1}, "bad header"},
		{[]byte{0x20}, "bad header"},
		{ack(0)[:3], "cut short"},
		{ack(0, 1, 1)[:5], "cut short"},
		{ack(0, 0, 1), "bad header"},
		{ack(0, 1, 0), "bad header"},
		{ack(0, 5, 1), "bad header"},
		{ack(5), "was not sent"},
		{ack(1 << 20), "was not sent"},
		{ack(1, 3, 1), "was not sent"},
		{packet(piece(whole, "")), "bad header"},
		{packet(piece(whole, full+"x")), "bad header"},
		{packet(piece(whole, "ab"))[:6], "cut short"},
		{packet(piece(whole|8, "a")), "beyond the window"},
		{packet(piece(lastFlag, "a")), "out of place"},
		{packet(piece(firstFlag, "a"), piece(whole|1, "b")), "out of place"},
		{packet(piece(firstFlag, full), piece(1, full)), "the limit is 2000 bytes"},
	} {
		if err := busyLink().Receive(c.packet, 0, new(inbox)); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("% .12x: got the error %v, want one with %q", c.packet, err, c.want)
		}
	}
}

func TestStaleAcknowledgementsChangeNothing(t *testing.T) {
	l := busyLink()
	receive(t, l, 10*ms, nil, ack(3), ack(0, 1, 1), ack(1), ack(3), ack(numberMask-1000))
	if l.Backlog() != 2 || l.unacked != 2 {
		t.Errorf("backlog %d, unacknowledged %d; want 2 and 2", l.Backlog(), l.unacked)
	}
	expectSent(t, l, time.Second, packet(piece(whole|3, "d"), piece(whole|4, "e")))
}

func TestOnlyWhatIsMissingIsSentAgain(t *testing.T) {
	l := busyLink()
	receive(t, l, 100*ms, nil, ack(0, 1, 1, 1, 1))
	expectSent(t, l, 100*ms)
	repair := packet(piece(whole, "a"), piece(whole|2, "c"))
	expectSent(t, l, time.Second, repair)
	// With no answer since, only the oldest goes again.
	expectSent(t, l, 2*time.Second, packet(piece(whole, "a")))
}

// A receiver keeps what it acknowledges out of turn, since it will not come again.
func TestSkippedSegmentsAreKept(t *testing.T) {
	l, got := New(Options{ReceiveWindow: 8, MaxMessage: 10}), new(inbox)
	later := packet(piece(whole|1, "b"), piece(firstFlag|3, "d"), piece(lastFlag|4, "e"))
	receive(t, l, 0, got, later, later)
	expectSent(t, l, 0, ack(0, 1, 1, 1, 2))
	receive(t, l, 0, got, packet(piece(whole|2, "c"), piece(whole, "a")), later)
	expectSent(t, l, 0, ack(5))
	if !slices.Equal(got.messages, []string{"a", "b", "c", "de"}) || !slices.Equal(got.early, []string{"b", "c"}) {
		t.Errorf("got %+v", got)
	}
}

type refuser struct{ inbox }

var errRefused = errors.New("refused")

func (r *refuser) Message(message []byte) error {
	return errors.Join(r.inbox.Message(message), errRefused)
}

func TestHandlersErrorStopsDelivery(t *testing.T) {
	var h refuser
	err := busyLink().Receive(packet(piece(whole|1, "b"), piece(whole, "a"), piece(whole|2, "c")), 0, &h)
	if !errors.Is(err, errRefused) || len(h.messages) != 1 {
		t.Errorf("got %v after %q", err, h.messages)
	}
}

func FuzzReceive(f *testing.F) {
	f.Add(ack(0, 1, 2), append(ack(3), piece(whole|1, "b")...), packet(piece(whole, "a")))
	f.Add(packet(piece(firstFlag, "a")), packet(piece(lastFlag|2, "c"), piece(1, "b")), ack(4))
	f.Fuzz(func(t *testing.T, a, b, c []byte) {
		l, got := busyLink(), new(inbox)
		for i, p := range [][]byte{a, b, c, a} {
			now := time.Duration(i) * 300 * ms
			if l.Receive(p, now, got) != nil {
				break
			}
			l.Write(noise[:SegmentSize+1])
			// Whatever it was told, what it sends must still make sense to a peer.
			for _, sent := range flush(l, now) {
				peer := New(Options{SendWindow: 8, ReceiveWindow: 4, MaxMessage: 2000})
				peer.base, peer.in.next = l.in.next, l.base+4
				for range 8 {
					peer.Write([]byte{0})
				}
				flush(peer, now)
				if err := peer.Receive(sent, now, got); err != nil {
					t.Fatalf("it sent % .20x: %v", sent, err)
				}
			}
			if len(l.in.early) >= 8 || len(l.in.partial) > 2000 || l.Unsent() < 0 || l.unacked < l.Unsent() || l.Backlog() < l.unacked {
				t.Fatalf("%d early, %d partial, %d unsent, %d unacknowledged, backlog %d", len(l.in.early), len(l.in.partial), l.Unsent(), l.unacked, l.Backlog())
			}
		}
		if slices.ContainsFunc(got.messages, func(m string) bool { return m == "" || len(m) > 2000 }) {
			t.Fatalf("delivered %q", got.messages)
		}
	})
}
