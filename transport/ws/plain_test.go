package ws

import (
	"bytes"
	"encoding/binary"
	"slices"
	"testing"

	"github.com/dunlin-net/dunlin/internal/testing/transporttest"
)

// maskedFrame returns a message in one binary frame, as a client sends it.
func maskedFrame(message []byte) []byte {
	frame := []byte{finalBinaryFrame, maskedFlag | byte(len(message))}
	if len(message) >= twoByteLength {
		frame = binary.BigEndian.AppendUint16([]byte{finalBinaryFrame, maskedFlag | twoByteLength}, uint16(len(message)))
	}
	mask := []byte{0x12, 0x34, 0x56, 0x78}
	frame = append(frame, mask...)
	for i, b := range message {
		frame = append(frame, b^mask[i%maskSize])
	}
	return frame
}

func TestOnlyAWholePlainFrameIsCut(t *testing.T) {
	for _, size := range []int{1, 5, 125, 126, 1000} {
		want := transporttest.Numbered(size, size)
		frame := maskedFrame(want)
		if message, rest := cutPlainFrame(append(bytes.Clone(frame), "next"...)); !bytes.Equal(message, want) || string(rest) != "next" {
			t.Errorf("a frame of %d bytes is cut as %x and %x", size, message, rest)
		}
		for end := range len(frame) {
			expectUncut(t, frame[:end])
		}
	}
	for _, other := range []string{
		firstHalf, secondHalf,
		"\x81\x82\x00\x00\x00\x00ab",           // text
		"\xc2\x82\x00\x00\x00\x00ab",           // with a reserved bit
		"\x89\x82\x00\x00\x00\x00ab",           // a ping
		"\x82\x02ab\x82\x02ab",                 // unmasked
		"\x82\x80\x00\x00\x00\x00ab",           // empty
		"\x82\xff" + string(make([]byte, 200)), // with a length of eight bytes
	} {
		expectUncut(t, []byte(other))
	}
}

func expectUncut(t *testing.T, sent []byte) {
	t.Helper()
	if message, rest := cutPlainFrame(bytes.Clone(sent)); message != nil || !bytes.Equal(rest, sent) {
		t.Errorf("%x is cut as %x and %x", sent, message, rest)
	}
}

func TestMessagesStayInOrderWhereverTheLibraryTakesOver(t *testing.T) {
	n, addr := listen(t, nil)
	first := maskedFrame([]byte("first"))
	sent := slices.Concat(first, maskedFrame([]byte("second")), []byte(firstHalf+secondHalf), maskedFrame([]byte("last")))
	for cut := len(first); cut < len(sent); cut++ {
		peer := rawClient(t, addr)
		server := n.Accept(t)
		write(t, peer, string(sent[:cut]))
		n.Expect(t, server, []byte("first"))
		write(t, peer, string(sent[cut:]))
		for _, want := range []string{"second", "abcd", "last"} {
			n.Expect(t, server, []byte(want))
		}
		if err := peer.Close(); err != nil {
			t.Fatal(err)
		}
		_ = n.ExpectEnd(t, server) // it checks the cause
	}
}
