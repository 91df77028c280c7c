package publish

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/motion"
)

// A chunk of one row always takes the portable path.
func TestVectorCodeAgreesWithThePortable(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	some := func(size float64) float64 { return float64(r.IntN(2)) * r.NormFloat64() * size }
	vec := func(size float64) geom.Vec3 {
		return truncate(geom.Vec3{X: some(size), Y: some(size), Z: some(size)}, 1)
	}
	odd := []float64{math.NaN(), math.Inf(1), -1e300, 1 << 29, -1 << 29, 1 << 13, 0}
	kept := 0
	for round := range 200 {
		g := fastCheck{scale: 8, limit: 7997 * 7997, shape: placed, faces: round%2 == 0, ticks: 1, lead: int32(round / 100 * beatLead)}
		rs, positions, headings := make([]replica, 100), make([]motion.Position, 100), make([]motion.Heading, 100)
		ds := make([]drift, 100)
		for i := range rs {
			rs[i] = replica{
				last: vec(1e12), id: r.Uint32(), settled: uint8(r.Uint32()), vel: toInts[int32](vec(math.Pow(1e4, float64(r.IntN(3))))),
				shape: placed + shape(r.IntN(9)/8),
			}
			ds[i] = drift{legError: toInts[int16](vec(2000)), ticksUntilRecheck: int16(r.IntN(9) * 4095), steps: int16(r.IntN(30_000))}
			folded, spent := rs[i], ds[i]
			spent.foldInto(&folded)
			positions[i].Vec3 = folded.last.Add(toVec3(rs[i].vel).Scale(float64(min(r.IntN(9), 1)))).Add(vec(5000)).Scale(1.0 / 8)
			positions[i].Y += odd[min(r.IntN(60), len(odd)-1)]
			headings[i].Angle = float64(r.IntN(9) / 8)
		}
		var want []int32
		alone := slices.Clone(ds)
		for i := range alone {
			heading := headings[i : i+1]
			if round%3 == 0 {
				heading = nil
			}
			if len(g.filter(nil, 0, 1, rs[i:i+1], alone[i:i+1], positions[i:i+1], heading)) > 0 {
				want = append(want, int32(i))
			}
		}
		if round%3 == 0 {
			headings = nil
		}
		if got := g.filter(g.filter(nil, 0, 37, rs, ds, positions, headings), 37, len(rs), rs, ds, positions, headings); !slices.Equal(got, want) || !slices.Equal(ds, alone) {
			t.Fatalf("round %d: the rows to check are %v, want %v, or the drifts differ", round, got, want)
		}
		kept += len(rs) - len(want)
	}
	if kept < 5000 || kept > 15_000 {
		t.Errorf("%d of 20,000 kept to their legs, which tests one side too little", kept)
	}
}
