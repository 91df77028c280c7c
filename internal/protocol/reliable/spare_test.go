package reliable

import (
	"testing"
	"time"
)

const spareTick = 50 * time.Millisecond

// spend uses all of a meter for a second. Each tick's bytes are answered after a round trip, or never if that is 0.
func spend(s *Spare, now *time.Duration, roundTrip time.Duration) (bytes int) {
	for range time.Second / spareTick {
		*now += spareTick
		n := s.Bytes(*now, spareTick)
		s.Use(n)
		bytes += n
		if roundTrip > 0 {
			s.sample(*now-roundTrip, roundTrip, spareTick)
		}
	}
	return bytes
}

func TestTheSpareRateFollowsTheQueue(t *testing.T) {
	var s Spare
	now := time.Minute
	first, second := spend(&s, &now, spareTick), spend(&s, &now, spareTick)
	if second < 10*first {
		t.Errorf("without a queue, %d bytes follow %d", second, first)
	}
	first, second = spend(&s, &now, 4*spareTick), spend(&s, &now, 4*spareTick)
	if second > first/3 {
		t.Errorf("with a queue, %d bytes follow %d", second, first)
	}
}

func TestSpareBytesTrickleWhileNoAnswerComes(t *testing.T) {
	var s Spare
	now := time.Minute
	spend(&s, &now, spareTick)
	spend(&s, &now, 0)
	if silent := spend(&s, &now, 0); silent < leastSpareRate/2 || silent > 2*leastSpareRate {
		t.Errorf("%d bytes go in a second of silence", silent)
	}
	if healed := spend(&s, &now, spareTick); healed < firstSpareRate {
		t.Errorf("%d bytes go in the second after it", healed)
	}
}
