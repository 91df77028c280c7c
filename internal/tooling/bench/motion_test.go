package bench

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/internal/formats/track"
	"github.com/dunlin-net/dunlin/motion"
)

func TestWalkersKeepToTheRules(t *testing.T) {
	const ground, dt, walkers = square(100_000), 0.05, 5000
	random := rand.New(rand.NewPCG(1, 1))
	var arrivals [2]float64 // in the first and the second ten seconds
	for range walkers {
		w, at := newWalker(random, ground, 2)
		for i := range 400 {
			was, from := w, at
			at = w.walk(random, ground, at, dt)
			if at.Sub(from.Add(geom.Direction(w.heading).Scale(2*dt))).Len() > 1e-9 || math.Abs(geom.WrapAngle(w.heading-was.heading)) > math.Pi*dt+1e-9 {
				t.Fatalf("%+v at %v became %+v at %v", was, from, w, at)
			}
			if w.goal != was.goal {
				arrivals[i/200]++
				expect(t, "distance to the waypoint", w.goal.Sub(from).Len(), 20, 100)
			}
		}
	}
	// A walk takes 30 s on average, and the first seconds must be no calmer than later ones.
	for _, n := range arrivals {
		expect(t, "arrivals in ten seconds", n, 0.9*walkers/3, 1.1*walkers/3)
	}
}

func TestPlayback(t *testing.T) {
	recording, err := track.Read("test", strings.NewReader("t,id,x,y\n7,a,0,0\n7.2,a,4,0\n7.06,b,9,0\n7.15,c,5,0\n7.25,c,7,0\n"), track.Options{})
	if err != nil {
		t.Fatal(err)
	}
	lap := []string{"a0", "a1", "a2 b9", "a3 c5", "a4 c6", "c7"}
	for _, c := range []struct {
		name     string
		playback Playback
		want     []string
	}{
		{"once", Playback{}, append(slices.Clone(lap), "", "")},
		{"in a loop", Playback{Loop: true}, slices.Repeat(lap, 50)},
		{"skipping", Playback{Loop: true, Skip: 0.15}, slices.Repeat(lap, 2)[3:]},
	} {
		t.Run(c.name, func(t *testing.T) {
			p, world := c.playback, ecs.NewWorld(nil)
			p.World, p.Recording = world, recording
			p.Spawn = func(of *track.Track, _ float64) ecs.Entity { return world.Spawn(nil, of.ID) }
			query := ecs.NewQuery2[string, motion.Position](world)
			for i, want := range c.want {
				p.Step(ecs.Time{Now: float64(i) / 20, Delta: 0.05})
				var got []string
				query.Each(func(_ ecs.Entity, id *string, at *motion.Position) {
					got = append(got, fmt.Sprintf("%s%g", *id, math.Round(at.X*1000)/1000))
				})
				if slices.Sort(got); strings.Join(got, " ") != want || p.Ended() != (want == "") {
					t.Fatalf("tick %d: got %q, ended %t; want %q", i, got, p.Ended(), want)
				}
			}
		})
	}
}
