package sessions

import (
	"slices"
	"testing"

	"github.com/dunlin-net/dunlin/transport/sim"
)

// firstHello is a hello of protocol 1, which has no build after the token.
func firstHello(match string) []byte {
	hello := slices.Concat([]byte("DNLN\x01\x00"), make([]byte, 16))
	if match == "" {
		return hello
	}
	return append(append(hello, byte(len(match))), match...)
}

func TestAClientOfProtocol1GetsAClearMismatch(t *testing.T) {
	// That client must be able to read this, so it is spelt out.
	const want = "B\x04the server speaks protocol version 2, the client 1"
	eachWay(t, every, func(t *testing.T, w way) {
		r := start(t, w, options{oneName: true})
		for _, match := range []string{"", matchName} {
			conn := r.front.Path(sim.Perfect()).Dial()
			check(t, conn.Send(firstHello(match)))
			var answer []byte
			r.until("an answer", func() bool {
				packet, err := conn.Receive()
				check(t, err)
				answer = packet.Data
				return answer != nil
			})
			if string(answer) != want {
				t.Errorf("a hello for the match %q got %q", match, answer)
			}
			conn.Close()
		}
		r.saw(0)
	})
}
