package bubble

import (
	"math"

	"github.com/dunlin-net/dunlin/internal/protocol/reliable"
)

// Budget meters the bytes that go to one client. Over any span it lets through its
// rate, plus half a second's worth, plus one packet. The zero value has no limit.
type Budget struct {
	rate int
	// balance is how far the credit is from its resting level, a quarter of a second's worth.
	balance float64
}

// SetRate sets the bytes per second. Zero means no limit.
func (b *Budget) SetRate(rate int) {
	b.rate = rate
	b.balance = min(max(b.balance, -b.reserve()-reliable.SegmentSize), b.reserve())
}

func (b *Budget) reserve() float64 { return float64(b.rate) / 4 }

// Earn adds the credit of a span of time.
func (b *Budget) Earn(seconds float64) {
	b.balance = min(b.balance+float64(b.rate)*seconds, b.reserve())
}

// Spend takes the credit for bytes that were sent.
func (b *Budget) Spend(bytes int) {
	if b.rate > 0 {
		b.balance -= float64(bytes)
	}
}

// Credit returns how many bytes may be sent now.
func (b *Budget) Credit() int {
	if b.rate == 0 {
		return math.MaxInt32
	}
	return int(b.balance + b.reserve())
}

// Allow returns a tick's allowance, given the room on the link, the bytes that already wait for credit,
// and the backlog at which the session would end.
func (b *Budget) Allow(room, unsent, maxBacklog int) Allowance {
	const linkReserve = 4096
	credit := b.Credit() - unsent
	updates := min(credit, room)
	catchUps := min(credit-int(b.reserve()/2), max(room/2, room-linkReserve/4))
	return Allowance{
		Budget:     b.rate,
		Updates:    updates,
		Reserve:    updates - catchUps,
		Enters:     min(credit-int(b.reserve()), room-linkReserve),
		LastStates: maxBacklog/2 - unsent, // so that a massacre does not end a session
	}
}
