package tactics_test

import (
	"bytes"
	"testing"

	"github.com/dunlin-net/dunlin/audience"
	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/fog"
	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/motion"
	"github.com/dunlin-net/dunlin/nav"
	"github.com/dunlin-net/dunlin/save"
	"github.com/dunlin-net/dunlin/server"
	"github.com/dunlin-net/dunlin/steer"
	"github.com/dunlin-net/dunlin/tactics"
)

const blue, red = audience.Team(1), audience.Team(2)

// Hits is how many more an entity stands.
type Hits struct{ Left int }

// field is a game on a square of 200 m under fog, in which each shot takes one of its target's Hits.
type field struct {
	*server.Server
	*tactics.Tactics
	t        *testing.T
	steering *steer.Steering

	man, dummy, tank, truck, wall, gate *ecs.Template
	// fired counts each entity's shots.
	fired map[ecs.Entity]int
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func newField(t *testing.T, o *tactics.Options) *field {
	f := &field{Server: must(server.New(nil, &server.Options{Workers: 1})), t: t, fired: map[ecs.Entity]int{}}
	t.Cleanup(func() { f.ok(f.Close()) })
	ground := must(nav.NewMap(&nav.Level{Outline: nav.Polygon{{}, {X: 200}, {X: 200, Y: 200}, {Y: 200}}}))
	f.ok(f.SetFog(fog.Options{Level: ground}))
	f.steering = must(steer.New(f.World(), f.Systems(), &steer.Options{Map: ground}))
	f.Tactics = must(tactics.New(f.World(), f.Systems(), f.steering, o))

	unit := must(f.Define("unit", steer.Separate{}, fog.Sight{Radius: 25}, tactics.Target{}, Hits{3}))
	motor := steer.Ship{MaxSpeed: 6, Accel: 6, TurnRate: 2, Radius: 1.5}
	turret := must(f.Define("turret", tactics.Turret{TurnRate: 1}))
	f.dummy = must(f.Define("dummy", unit, steer.Walker{MaxSpeed: 8}))
	f.man = must(f.Define("man", unit, steer.Walker{MaxSpeed: 4, Accel: 20}, tactics.Weapon{Range: 10, Reload: 1, Chase: 8}))
	f.tank = must(f.Define("tank", unit, motor, tactics.Weapon{Range: 15, Reload: 1, Mobile: true}, tactics.Mount{Turret: turret}))
	f.truck = must(f.Define("truck", unit, motor, tactics.Carrier{Seats: []geom.Vec3{{X: -1, Z: 1}, {X: 1, Z: 1}}}))
	f.wall = must(f.Define("wall", tactics.Building{Half: geom.XY(1, 45)}, fog.Remembered{}, tactics.Target{Minor: true}, Hits{3}))
	f.gate = must(f.Define("gate", tactics.Building{Half: geom.XY(1, 10), Gate: true}, fog.Remembered{}))

	f.ok(f.Systems().Add(ecs.System{Name: "harm", After: []string{tactics.FightSystem}, Run: func(ecs.Time) {
		for _, shot := range f.Shots() {
			f.fired[shot.From]++
			if hits := ecs.Get[Hits](f.World(), shot.Target); hits != nil {
				if hits.Left--; hits.Left == 0 {
					f.World().Despawn(shot.Target)
				}
			}
		}
	}}))
	return f
}

func (f *field) ok(err error) {
	f.t.Helper()
	if err != nil {
		f.t.Fatal(err)
	}
}

func (f *field) put(template *ecs.Template, team audience.Team, x, y float64, values ...any) ecs.Entity {
	return f.Spawn(template, geom.V(x, y), append(values, team)...)
}

func (f *field) run(seconds float64) {
	f.t.Helper()
	for range int(seconds * 20) {
		f.ok(f.Step())
	}
	f.ok(f.Err())
}

func (f *field) at(e ecs.Entity) geom.Vec2 { return ecs.Get[motion.Position](f.World(), e).XY() }

func (f *field) isAt(e ecs.Entity, x, y, within float64) {
	f.t.Helper()
	if f.at(e).Dist(geom.XY(x, y)) > within {
		f.t.Errorf("%v is at %.1f, and not within %g of (%g, %g)", e, f.at(e), within, x, y)
	}
}

// restarted returns a new game that has this one's save.
func (f *field) restarted() *field {
	var file bytes.Buffer
	must(must(save.Take(f.Server)).WriteTo(&file))
	next := newField(f.t, nil)
	if notes := must(save.RestoreFrom(next.Server, &file, nil)); len(notes) > 0 {
		f.t.Errorf("the restore noted %q", notes)
	}
	return next
}

func one(e ecs.Entity) []ecs.Entity { return []ecs.Entity{e} }
