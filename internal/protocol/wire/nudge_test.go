package wire

import (
	"maps"
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/dunlin-net/dunlin/geom"
)

var anyNudge = rapid.Custom(func(t *rapid.T) Nudge {
	return NudgeOf(rapid.IntRange(0, Directions-1).Draw(t, "direction"), rapid.IntRange(0, Halt).Draw(t, "strength"))
})

func writeNudges(limit int, nudges map[uint32]Nudge) frames {
	var items []Item
	for _, handle := range slices.Sorted(maps.Keys(nudges)) {
		items = append(items, nudges[handle].Item(handle))
	}
	var out frames
	fw := FrameWriter{Limit: limit}
	fw.Begin(&out, 5, 4)
	fw.Add(Nudges, items)
	fw.End(true)
	return out
}

func TestNudgesReadBackInFramesOfAnySize(t *testing.T) {
	f := gameFormat(t)
	rapid.Check(t, func(t *rapid.T) {
		highest := rapid.SampledFrom([]uint32{300, 5000, MaxHandle}).Draw(t, "highest")
		want := rapid.MapOfN(rapid.Uint32Range(1, highest), anyNudge, 1, 200).Draw(t, "nudges")
		got := map[uint32]Nudge{}
		for _, frame := range writeNudges(rapid.IntRange(1, 300).Draw(t, "limit"), want) {
			r := RecordReader{Format: f}
			for r.Open(frame, 4); r.NextCorrection(); {
				got[r.Handle] = r.Correction.Nudge
				equal(t, r.Correction, r.Correction.Nudge.Correction())
			}
			equal(t, r.Err(), nil)
		}
		equal(t, got, want)
	})
}

func TestARunOfNudgesHasTheTemperThatSuitsIt(t *testing.T) {
	for strength, bits := range map[int]int{1: 5, 2: 5, 4: 6} {
		nudges := map[uint32]Nudge{}
		for handle := range uint32(800) {
			nudges[handle+1] = NudgeOf(int(handle%Directions), strength)
		}
		if size := len(writeNudges(1024, nudges)[0]); size > 100*bits+6 {
			t.Errorf("800 nudges of strength %d take %d bytes", strength, size)
		}
	}
}

func TestANudgeMovesALegAndItsVelocityOneWay(t *testing.T) {
	g := &gameFormat(t).Grains[0]
	rapid.Check(t, func(t *rapid.T) {
		n, old := anyNudge.Draw(t, "nudge"), Leg{Tick: 3, Pos: [3]int64{drawWithin(t, 1<<40, "x"), drawWithin(t, 1<<40, "y")}}
		old.Vel[0], old.Vel[1] = int32(drawWithin(t, 9999, "vx")), int32(drawWithin(t, 9999, "vy"))
		leg, c := old, n.Correction()
		equal(t, g.Apply(&leg, &c, 9, false), true)
		way, step := geom.Direction(float64(n.Direction())*math.Pi/4), float64(g.Velocity[Varying])
		wantVelocity, wantShift := geom.Vec2{}, way.Scale(UnitsPerTolerance)
		if n.Strength() != Halt {
			change := way.Scale(step * float64(NudgeSteps[n.Strength()]))
			wantVelocity = geom.V(float64(old.Vel[0]), float64(old.Vel[1])).XY().Add(change)
			wantShift = wantShift.Add(change.Scale(0.25))
		}
		was := old.At(9)
		shift := geom.Vec2{X: float64(leg.Pos[0] - was[0]), Y: float64(leg.Pos[1] - was[1])}
		velocity := geom.Vec2{X: float64(leg.Vel[0]), Y: float64(leg.Vel[1])}
		if shift.Sub(wantShift).Len() > 0.72*float64(g.Grid(c.Pace)) || velocity.Sub(wantVelocity).Len() > 1.5*step {
			t.Fatalf("it shifts by %v to the velocity %v, want %v and %v", shift, velocity, wantShift, wantVelocity)
		}
	})
}

func TestWhatFacesItsWayKeepsItWhenItStops(t *testing.T) {
	g := &gameFormat(t).Grains[0]
	for faces, want := range map[bool]uint16{true: 3 << 13, false: 160} {
		for _, c := range []Correction{{Pace: Rest}, NudgeOf(0, Halt).Correction()} {
			leg := Leg{Vel: [3]int32{-64, 64}, Heading: 160}
			g.Apply(&leg, &c, 7, faces)
			equal(t, leg.Heading, want)
		}
	}
}
