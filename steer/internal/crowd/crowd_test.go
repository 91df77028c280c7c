package crowd

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/dunlin-net/dunlin/geom"
)

func TestSolveMeetsEveryPairOnce(t *testing.T) {
	var c Crowd
	touching := int32(0)
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 1))
		bodies := make([]Body, 1+random.IntN(300))
		side, origin := (1.5+3*random.Float64())*math.Sqrt(float64(len(bodies))), 1e6*random.NormFloat64()
		for i := range bodies {
			b := &bodies[i]
			*b = Body{At: geom.Vec2{X: origin + side*random.Float64(), Y: side * (random.Float64() - 0.5)}, Radius: 0.5, Give: 1 + random.Float64()}
			if random.IntN(30) == 0 {
				b.Radius = 20 * random.Float64() * random.Float64()
			}
			if seed%2 == 0 {
				b.Sweep = geom.Vec2{X: random.NormFloat64(), Y: random.NormFloat64()}.Scale(0.5)
			}
		}
		brute := Crowd{bodies: bodies, contacts: make([]Contact, len(bodies))}
		for i := range bodies {
			for j := range i {
				brute.touch(int32(i), int32(j))
			}
		}
		for i, got := range c.Solve(bodies) {
			want := brute.contacts[i]
			if touching += want.Count; got.Count != want.Count || got.Push.Sub(want.Push).Len() > 1e-6 {
				t.Fatalf("seed %d: body %d has %+v, want %+v", seed, i, got, want)
			}
		}
	}
	if touching < 10_000 {
		t.Errorf("only %d contacts", touching)
	}
}

func TestAHeapOnOneSpotSpreads(t *testing.T) {
	var c Crowd
	bodies := make([]Body, 400)
	for i := range bodies {
		bodies[i] = Body{Radius: 0.5, Give: 1}
	}
	for range 3000 {
		touching := false
		for i, contact := range c.Solve(bodies) {
			if contact.Count > 0 {
				touching = true
				bodies[i].At = bodies[i].At.Add(contact.Push.Scale(min(0.5, 0.25/contact.Push.Len())))
			}
		}
		if !touching {
			return
		}
	}
	t.Error("they still overlap")
}

func TestTheWayIsClearedSideways(t *testing.T) {
	var c Crowd
	for _, aside := range []float64{0, 0.2} {
		got := c.Solve([]Body{{Radius: 0.5, Give: 1, Sweep: geom.Vec2{X: 1.5}}, {At: geom.Vec2{X: 2, Y: aside}, Radius: 0.5, Give: 3}})
		if push := got[1].Push; push.Y <= 0 || math.Abs(push.X) > 1e-9 || push.Add(got[0].Push.Scale(3)).Len() > 1e-9 {
			t.Errorf("%g m aside: %+v", aside, got)
		}
	}
}

func TestOnlyTheOneBehindWaits(t *testing.T) {
	var c Crowd
	east := geom.Vec2{X: 1}
	got := c.Solve([]Body{{Radius: 0.5, Give: 1, Intent: east}, {At: geom.Vec2{X: 0.8}, Radius: 0.5, Give: 1, Intent: east}})
	if math.Abs(got[0].Queue-0.2) > 1e-9 || got[1].Queue != 0 {
		t.Errorf("%+v", got)
	}
}
