package save_test

import (
	"bytes"
	"fmt"
	"io"
	"math/rand/v2"
	"testing"

	"github.com/dunlin-net/dunlin/audience"
	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/motion"
	"github.com/dunlin-net/dunlin/save"
	"github.com/dunlin-net/dunlin/server"
	"github.com/dunlin-net/dunlin/steer"
)

// BenchmarkWorld saves and restores plain entities, and ships that are all under way in groups of 100.
func BenchmarkWorld(b *testing.B) {
	for _, c := range []struct {
		kind string
		n    int
	}{{"plain", 100_000}, {"plain", 1_000_000}, {"ships", 100_000}} {
		b.Run(fmt.Sprint(c.kind, "/", c.n), func(b *testing.B) {
			setUp := func() (*server.Server, *ecs.Template, *steer.Steering) {
				parts := []any{Cargo{}, Flag{}, audience.Team(0), motion.Heading{}}
				if c.kind == "ships" {
					parts = append(parts, frigate)
				}
				s, thing := newServer(harbourSchema, parts...)
				return s, thing, must(steer.New(s.World(), s.Systems(), &steer.Options{Budget: 1 << 30}))
			}
			s, thing, steering := setUp()
			r, last := rand.New(rand.NewPCG(1, 2)), make([]ecs.Entity, 100)
			for i := range c.n {
				at := geom.V(float64(i/100)*50+20*r.Float64(), 20*r.Float64())
				last[i%100] = s.Spawn(thing, at, Cargo{100 * r.Float64()}, Flag{last[0]}, audience.Team(i%4), motion.Heading{Angle: r.Float64()})
				if i%100 == 99 && c.kind == "ships" {
					must(steering.Move(last, geom.Vec2{X: at.X, Y: 1000}, nil))
				}
			}
			step(b, s, 5)
			snapshot, file := must(save.Take(s)), fileOf(b, s)
			b.Run("take", func(b *testing.B) {
				for b.Loop() {
					must(save.Take(s))
				}
			})
			b.Run("compress", func(b *testing.B) {
				for b.Loop() {
					must(snapshot.WriteTo(io.Discard))
				}
				b.ReportMetric(float64(len(file))/float64(c.n), "B/entity")
			})
			b.Run("restore", func(b *testing.B) {
				for b.Loop() {
					to, _, _ := setUp()
					must(save.RestoreFrom(to, bytes.NewReader(file), nil))
				}
			})
		})
	}
}
