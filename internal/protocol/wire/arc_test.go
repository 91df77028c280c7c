package wire

import (
	"testing"

	"pgregory.net/rapid"

	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/internal/protocol/bitio"
)

func drawArc(t *rapid.T, limit float64) Arc {
	axis := rapid.OneOf(rapid.Just(0.0), rapid.Float64Range(-limit, limit))
	return ArcOf(geom.Vec3{X: axis.Draw(t, "ax"), Y: axis.Draw(t, "ay"), Z: axis.Draw(t, "az")})
}

func TestAnArcKeepsEighteenBits(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		axis := rapid.Float64Range(-MaxVelocity/2, MaxVelocity/2)
		want := geom.Vec3{X: axis.Draw(t, "x"), Y: axis.Draw(t, "y"), Z: axis.Draw(t, "z")}
		arc := ArcOf(want)
		if off := arc.Vector().Dist(want); off > want.Len()/(1<<17)+1e-15 {
			t.Fatalf("%v became %v", want, arc.Vector())
		}
		var w bitio.Writer
		arc.write(&w)
		equal(t, readArc(readerOf(&w)), arc)
	})
}

func TestACorrectionTakesOverFromAnArc(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		g := &drawFormat(t).Grains[0]
		from := drawLeg(t, g, Steady, drawTick(t, 0))
		from.Arc = drawArc(t, 1000)
		pace := Pace(rapid.IntRange(0, int(Rest)).Draw(t, "pace"))
		to := drawLeg(t, g, pace, from.Tick+rapid.Int64Range(0, 1000).Draw(t, "age"))
		to.Arc = drawArc(t, 1000)
		sent := g.Between(&from, &to, pace, false)
		var w bitio.Writer
		sent.Write(&w)
		var got Correction
		got.Read(readerOf(&w))
		equal(t, []any{g.Apply(&from, &got, to.Tick, false), from}, []any{true, to})
	})
}
