package wire

import (
	"math"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/dunlin-net/dunlin/internal/protocol/bitio"
)

// fuzzDecoder checks that whatever a decoder accepts survives being written and read again.
// The reliable stream never delivers an empty message.
func fuzzDecoder[T any](f *testing.F, seed T, write func(T, []byte) []byte, parse func([]byte) (T, error)) {
	f.Add(write(seed, nil))
	f.Fuzz(func(t *testing.T, message []byte) {
		if len(message) == 0 {
			return
		}
		if value, err := parse(message); err == nil {
			again, err := parse(write(value, nil))
			equal(t, []any{again, err}, []any{value, nil})
		}
	})
}

func FuzzHello(f *testing.F) {
	fuzzDecoder(f, Hello{Version, Token{}, Token{1}, 7, "match", "ticket"}, Hello.Append, func(packet []byte) (Hello, error) {
		if !IsHello(packet) {
			return Hello{}, ErrShort
		}
		hello, bye := ParseHello(packet)
		if bye != nil {
			return hello, bye
		}
		return hello, nil
	})
}

func FuzzJoin(f *testing.F) {
	fuzzDecoder(f, Join{Fingerprint{1}, []byte("name")}, Join.Append, ParseJoin)
}

func FuzzRefusal(f *testing.F) { fuzzDecoder(f, Refusal{300, "nó"}, Refusal.Append, ParseRefusal) }

func FuzzCamera(f *testing.F) { fuzzDecoder(f, Camera{Resolution: 5}, Camera.Append, ParseCamera) }

func FuzzTime(f *testing.F) {
	fuzzDecoder(f, -time.Hour, func(t time.Duration, b []byte) []byte { return AppendTime(b, PingMessage, t) }, ParseTime)
}

func FuzzBye(f *testing.F) {
	f.Add((&Bye{Kicked, "cheating"}).Append(nil))
	f.Add([]byte("B\xff\xff"))
	f.Fuzz(func(t *testing.T, packet []byte) {
		if bye := ParseBye(packet); bye != nil {
			equal(t, []any{utf8.ValidString(bye.Error()), ParseBye(bye.Append(nil))}, []any{true, bye})
		}
	})
}

func FuzzWelcome(f *testing.F) {
	format := gameFormat(f)
	f.Add(welcomeOf(format).Append(nil)[1:])
	f.Fuzz(func(t *testing.T, text []byte) {
		w, err := ParseWelcome(append([]byte{byte(WelcomeMessage)}, text...), format.Types)
		if err != nil {
			return
		}
		// A format that was accepted must be fit for use.
		equal(t, w.Time(w.LastTick()), MaxSeconds*time.Second)
		for _, g := range w.Grains {
			for pace := Erratic; pace <= Rest; pace++ {
				var leg Leg
				ok := g.Apply(&leg, &Correction{Pace: pace, Pos: [3]int64{1}, Vel: [3]int64{1}}, 1, false)
				m := w.Motion(&leg, true)
				if x := m.PositionAt(MaxSeconds).X; !ok || !(x > 0) || math.IsInf(x, 0) {
					t.Fatalf("one step at pace %d of %+v leads to %v", pace, g, x)
				}
			}
		}
	})
}

func FuzzFrame(f *testing.F) {
	format := gameFormat(f)
	var data bitio.Writer
	format.WriteWhole(&data, &Whole{
		Mode: Mode{Placed: true}, Leg: Leg{Tick: 3, Pos: [3]int64{500, 0, 500}, Vel: [3]int32{63}, Turn: 5, Speed: 512},
		Plans: []Plan{{Tick: 9, Pace: Rest, Driven: true, Accel: 8}},
	}, &Origin{}, 9)
	leg := NewItem(7, &data, 0)
	(&Correction{Pace: Varying, Vel: [3]int64{1, 2, 3}, Turns: true, Turn: -1}).Write(&data)
	var seed frames
	fw := FrameWriter{Limit: 1024}
	fw.Begin(&seed, 9, -1)
	fw.Add(Legs, []Item{leg})
	fw.Add(Corrections, []Item{NewItem(7, &data, int(leg.Bits))})
	fw.Add(Nudges, []Item{NudgeOf(3, 2).Item(7), NudgeOf(0, Halt).Item(90)})
	fw.End(true)
	f.Add(seed[0], uint32(0))

	f.Fuzz(func(t *testing.T, frame []byte, near uint32) {
		var m Whole
		leg := &m.Leg
		r := RecordReader{Format: format}
		tick := r.Open(frame, int64(near)).Tick
		for records := 1; r.Next(); records++ {
			switch r.Run {
			case Enters, Legs:
				m.SetMotion(&r.Motion)
			case Plans:
				r.Fail(format.Replan(&m, r.Plans, tick))
			case Nudges, Corrections:
				r.Fail(format.Correct(&m, &r.Correction, tick))
			case Events:
				r.SkipFields()
			}
			for r.NextEntry() {
				r.SkipFields()
			}
			if r.Err() != nil {
				return
			}
			inRange := records <= 8*len(frame) && r.Subject <= MaxID && leg.Tick >= 0 && leg.Tick <= tick && leg.Speed >= 0 && leg.Speed <= MaxSpeed
			for axis := range 3 {
				inRange = inRange && within(leg.Pos[axis], 1, MaxPosition) && within(int64(leg.Vel[axis]), 1, MaxVelocity)
			}
			if !inRange {
				t.Fatalf("accepted record %d, for subject %d at tick %d, which leaves %+v", records, r.Subject, tick, leg)
			}
		}
	})
}
