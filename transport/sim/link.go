package sim

import (
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/dunlin-net/dunlin/transport"
)

// Link describes the conditions in each direction of a path. The zero
// value is Perfect. It is a plain value, safe to copy and share.
type Link struct {
	// Latency is the one-way delay. Each packet's differs from it by up to Jitter
	// either way, uniformly, but is never negative.
	Latency, Jitter time.Duration
	// Loss and Duplication are the chances, from 0 to 1, that a packet is lost
	// and that it arrives twice.
	Loss, Duplication float64
	// Capacity is how many bytes of payload a second the link carries. Packets beyond
	// that wait their turn. Zero means no limit.
	Capacity int
	// Buffer is the longest that a datagram waits for its turn. One that would wait
	// longer is lost. Zero means no limit.
	Buffer time.Duration
	// Reliable makes connections behave as TCP does: a lost packet is sent again,
	// those behind it wait, and none arrives twice.
	Reliable bool
	// MaxPayload is the largest packet in bytes. Zero means transport.MinPayload,
	// or 64 KiB if Reliable.
	MaxPayload int
}

// Perfect returns a datagram link that delivers every packet at once.
func Perfect() Link { return Link{} }

// Bad returns a datagram link with 100 ± 20 ms of delay and 5% loss each way.
func Bad() Link {
	return Link{Latency: 100 * time.Millisecond, Jitter: 20 * time.Millisecond, Loss: 0.05}
}

// TCP returns Bad under a reliable stream, where loss shows as stalls.
func TCP() Link {
	l := Bad()
	l.Reliable = true
	return l
}

func (l Link) mustBeValid() {
	switch {
	case l.Latency < 0 || l.Jitter < 0:
		panic(fmt.Sprintf("sim: Latency %v and Jitter %v must not be negative", l.Latency, l.Jitter))
	case !(l.Loss >= 0 && l.Loss <= 1):
		panic(fmt.Sprintf("sim: Loss %v is not between 0 and 1", l.Loss))
	case !(l.Duplication >= 0 && l.Duplication <= 1):
		panic(fmt.Sprintf("sim: Duplication %v is not between 0 and 1", l.Duplication))
	case l.Capacity < 0 || l.Buffer < 0:
		panic(fmt.Sprintf("sim: Capacity %d and Buffer %v must not be negative", l.Capacity, l.Buffer))
	case l.MaxPayload != 0 && l.MaxPayload < transport.MinPayload:
		panic(fmt.Sprintf("sim: MaxPayload %d is below the minimum of %d", l.MaxPayload, transport.MinPayload))
	}
}

func (l Link) maxPayload() int {
	switch {
	case l.MaxPayload != 0:
		return l.MaxPayload
	case l.Reliable:
		return 64 << 10
	default:
		return transport.MinPayload
	}
}

// delay draws one packet's time in flight.
func (l Link) delay(r *rand.Rand) time.Duration {
	if l.Jitter == 0 {
		return l.Latency
	}
	return max(0, l.Latency-l.Jitter+time.Duration(r.Int64N(2*int64(l.Jitter)+1)))
}

const (
	// gapNoticed is how long a hole in a stream lasts before the next packet, at 20 Hz, shows it.
	gapNoticed = 50 * time.Millisecond
	// minTimeout is the least that Linux adds to the round trip for its retransmission timer.
	minTimeout = 200 * time.Millisecond
	// maxResends lets a packet through in the end, even when Loss is 1.
	maxResends = 6
)

// recovery draws how much later a stream delivers a packet that was lost. The first
// resend follows the receiver's report of the hole; later ones, a timer that doubles.
func (l Link) recovery(r *rand.Rand) time.Duration {
	roundTrip := 2 * l.Latency
	wait, timeout := roundTrip+gapNoticed, roundTrip+minTimeout
	for resends := 1; resends < maxResends && chance(r, l.Loss); resends++ {
		wait += timeout
		timeout *= 2
	}
	return wait
}

func chance(r *rand.Rand, p float64) bool { return p > 0 && r.Float64() < p }

// stream returns the random numbers of one direction of one connection.
func stream(seed uint64, path, dial int, dir Direction) *rand.Rand {
	// Each part is scrambled in, so that neighbouring seeds and paths share no stream.
	for _, part := range [...]int{path, dial, int(dir)} {
		seed = rand.NewPCG(seed, uint64(part)).Uint64()
	}
	return rand.New(rand.NewPCG(seed, ^seed))
}
