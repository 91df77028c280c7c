package smooth

import (
	"fmt"
	"math"

	"github.com/dunlin-net/dunlin/ecs"
)

// Mode is how the drawn pose catches up with the true one.
type Mode uint8

// The modes.
const (
	// None draws the true pose.
	None Mode = iota
	// Decay shrinks the difference exponentially, to 1/e in Style.Time.
	Decay
	// Blend closes the difference at a steady rate, in Style.Time after each update.
	Blend
	// Buffer draws the past, late enough to have blended into each update by the time
	// that it happened. The delay is Style.Time more than updates have lately taken to arrive.
	Buffer
)

// Style says how an entity is smoothed. It is a shared value, and as a trait it shares
// itself. Start from one of the functions that return one: the zero Style smooths nothing.
//
// The four named styles have a MaxFrame of 1, and a MaxJump, Bank and Linger of 0. Only
// Extrapolated is Gentle. A value that is negative or not finite is an error.
type Style struct {
	Mode Mode
	// Time is in seconds. Zero snaps.
	Time float64
	// A frame of more than MaxFrame seconds, or a correction of more than MaxJump, snaps. Zero
	// means no limit. Teleports are explicit, so a limit on jumps is rarely needed, and would catch fast units.
	MaxFrame, MaxJump float64
	// Bank rolls the entity into turns, by so many radians per unit/s² of sideways acceleration, up to 60°.
	Bank float64
	// Linger is how many seconds a destroyed entity stays where it was, as Gone, for a death animation.
	Linger float64
	// Gentle has a Decay of the position start slowly and end sooner, so that a correction puts no kink in the path.
	// Where a plain decay leaves the share x of the offset, a gentle one leaves 4x³ − 3x⁴. A predicted hero ignores it.
	Gentle bool
}

// Extrapolated is the default: legs are followed to the present, and corrections decay.
func Extrapolated() Style { return Style{Mode: Decay, Time: 0.16, MaxFrame: 1, Gentle: true} }

// Offset suits entities that are sent as motion.Plain positions, a short distance apart.
func Offset() Style { return Style{Mode: Decay, Time: 0.2, MaxFrame: 1} }

// Blended suits entities that are sent as motion.Plain positions, on every change.
func Blended() Style { return Style{Mode: Blend, Time: 0.1, MaxFrame: 1} }

// Buffered shows the past, and so guesses only when an update is later than its delay.
func Buffered() Style { return Style{Mode: Buffer, Time: 0.1, MaxFrame: 1} }

// Validate returns an error that names the first field at fault, or nil.
func (s Style) Validate() error {
	if s.Mode > Buffer {
		return fmt.Errorf("smooth: there is no mode %d", s.Mode)
	}
	names := [...]string{"Time", "MaxFrame", "MaxJump", "Bank", "Linger"}
	for i, v := range [...]float64{s.Time, s.MaxFrame, s.MaxJump, s.Bank, s.Linger} {
		if !(v >= 0 && v < math.Inf(1)) {
			return fmt.Errorf("smooth: %s is %g, but must be finite and not negative", names[i], v)
		}
	}
	return nil
}

// Build implements ecs.Trait.
func (s Style) Build(b *ecs.Builder) { b.Add(ecs.Share(s)) }

func (s *Style) eases() bool { return s.Gentle && s.Mode == Decay }

func (s *Style) skips(frame float64) bool { return s.MaxFrame > 0 && frame > s.MaxFrame }

// fade is how far an offset has been shrunk.
type fade struct {
	// at is infinite until the entity has been drawn. A blend ends at until.
	at, until float64
}

var undrawn = fade{at: math.Inf(1)}

func (f *fade) drawn() bool { return f.at < undrawn.at }

// advance moves on to a time, and returns the share of the offset that is left.
func (f *fade) advance(s *Style, to float64) (left float64) {
	from := f.at
	switch f.at = to; {
	case s.Mode == None || s.Time == 0 || from == undrawn.at:
		return 0
	case to <= from:
		f.at = from
		return 1
	case s.Mode == Decay:
		return math.Exp((from - to) / s.Time)
	case to < f.until:
		return (f.until - to) / (f.until - from)
	}
	return 0
}

// rate returns the share of the offset that is going per second.
func (f *fade) rate(s *Style) float64 {
	switch {
	case s.Mode == Decay && s.Time > 0:
		return 1 / s.Time
	case f.at < f.until:
		return 1 / (f.until - f.at)
	}
	return 0
}
