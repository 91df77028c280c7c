package e2e

import (
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/dunlin-net/dunlin/audience"
	"github.com/dunlin-net/dunlin/dunlintest"
	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/server"
	"github.com/dunlin-net/dunlin/transport/sim"
)

func correlation(x, y []float64) float64 {
	var sx, sy, sxx, syy, sxy float64
	for i := range x {
		sx, sy = sx+x[i], sy+y[i]
		sxx, syy, sxy = sxx+x[i]*x[i], syy+y[i]*y[i], sxy+x[i]*y[i]
	}
	n := float64(len(x))
	return (n*sxy - sx*sy) / math.Sqrt((n*sxx-sx*sx)*(n*syy-sy*sy))
}

// In each round the enemy builds some units under fog, and then the player builds one. Units
// of both die, and the rounds outlast the time for which an id rests, so that reuse counts too.
func TestIDsDoNotFollowHiddenProduction(t *testing.T) {
	const rounds = 1000
	r := rand.New(rand.NewPCG(19, 1))
	g := newGame(t, &dunlintest.Options{FrameRate: 5, Server: server.Options{TickRate: 5}})
	c := g.join(sim.Perfect())
	var ids []uint32
	c.OnAdd(func(e ecs.Entity) { ids = append(ids, c.ID(e)) })
	var built, total []float64
	var alive []ecs.Entity
	sum := 0
	for round := range rounds + 1 {
		hidden := r.IntN(100)
		for range hidden {
			alive = append(alive, g.spawn(0, 0, audience.Secret{}))
		}
		sum += hidden
		built, total = append(built, float64(hidden)), append(total, float64(sum))
		own := g.spawn(0, 0)
		g.until(func() bool { return len(ids) > round })
		g.world.Despawn(own)
		for _, e := range alive[:len(alive)/20] {
			g.world.Despawn(e)
		}
		alive = alive[len(alive)/20:]
	}
	statistics := map[string]func(i int) float64{
		"the id":             func(i int) float64 { return float64(ids[i]) },
		"its length":         func(i int) float64 { return float64(bits.Len32(ids[i])) },
		"the gap":            func(i int) float64 { return float64(ids[i]) - float64(ids[i-1]) },
		"the size of a gap":  func(i int) float64 { return math.Abs(float64(ids[i]) - float64(ids[i-1])) },
		"the gap's low bits": func(i int) float64 { return float64((ids[i] - ids[i-1]) % 128) },
		"the bits that flip": func(i int) float64 { return float64(bits.OnesCount32(ids[i] ^ ids[i-1])) },
		"the nearest earlier id": func(i int) float64 {
			distance := func(id uint32) float64 { return math.Abs(float64(id) - float64(ids[i])) }
			nearest := slices.MinFunc(ids[:i], func(a, b uint32) int { return int(distance(a) - distance(b)) })
			return distance(nearest) * float64(i)
		},
	}
	for name, of := range statistics {
		var values []float64
		for i := 1; i <= rounds; i++ {
			values = append(values, of(i))
		}
		// Chance alone gives about 0.03.
		if now, sofar := correlation(values, built[1:]), correlation(values, total[1:]); !(max(math.Abs(now), math.Abs(sofar)) < 0.11) {
			t.Errorf("%s follows the round's hidden count by %.2f, and the total by %.2f", name, now, sofar)
		}
	}
	if repeats := len(ids) - len(slices.Compact(slices.Sorted(slices.Values(ids)))); repeats > 2 {
		t.Errorf("%d ids came again, which tells that the enemy did not take them", repeats)
	}
}

func TestEachServerDrawsOtherIDs(t *testing.T) {
	var drawn [2][4]uint32
	for i := range drawn {
		s, err := server.New(nil, nil)
		if err != nil {
			t.Fatal(err)
		}
		unit, err := s.Define("unit")
		for j := range drawn[i] {
			drawn[i][j] = s.ID(s.Spawn(unit, geom.Vec3{}))
		}
		if err != nil || s.Close() != nil {
			t.Fatal(err)
		}
	}
	if drawn[0] == drawn[1] {
		t.Errorf("two servers drew %v, so a player could count by running one", drawn[0])
	}
}
