package tactics

import (
	"errors"
	"fmt"
	"math"

	"github.com/dunlin-net/dunlin/audience"
	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/motion"
	"github.com/dunlin-net/dunlin/nav"
	"github.com/dunlin-net/dunlin/steer"
)

// Building is a trait for entities that block the ground, and sight on a level, from their spawn until they are despawned.
// It brings a motion.Position and a steer.Extent. A building does not move or change its size. It is a plain value.
type Building struct {
	// Half is half the length and the width of its box, which turns with its motion.Heading.
	Half geom.Vec2
	// Gate lets the units of its own audience.Team through.
	Gate bool
}

// footprint is a building's place on the map. The names of its fields are in saves.
type footprint struct {
	isGate   bool
	obstacle nav.Obstacle
	gate     nav.GateID
}

// Build implements ecs.Trait.
func (b Building) Build(to *ecs.Builder) {
	if !(b.Half.X > 0 && b.Half.Y > 0 && b.Half.Len() < math.Inf(1)) {
		to.Fail(fmt.Errorf("a building's Half is (%g, %g), but both must be positive and finite", b.Half.X, b.Half.Y))
	}
	to.Add(motion.Position{}, steer.Extent{Half: b.Half}, footprint{isGate: b.Gate})
}

// Site returns the ground that the building would take up at a place, for nav.Map.Fits and Cuts.
func (b Building) Site(at geom.Vec3, heading float64) nav.Site {
	site, frame := nav.Site{Height: at.Z}, motion.Frame{Position: at, Heading: heading}
	for _, corner := range [...]geom.Vec3{geom.V(-1, -1), geom.V(1, -1), geom.V(1, 1), geom.V(-1, 1)} {
		offset := frame.Turn(geom.V(corner.X*b.Half.X, corner.Y*b.Half.Y))
		site.Shape = append(site.Shape, at.Add(offset).XY())
	}
	return site
}

func (t *Tactics) watchBuildings() {
	ground := t.steering.Map()
	if ground == nil {
		ecs.OnAdd(t.world, func(ecs.Entity, *footprint) {
			t.note(errors.New("tactics: a building blocks nothing without a nav.Map"))
		})
		return
	}
	ground.Keep(t.world, "tactics")
	ecs.OnAdd(t.world, func(e ecs.Entity, f *footprint) {
		if !t.world.Restoring() { // the save has the map's side
			t.note(t.raise(ground, e, f))
		}
	})
	ecs.OnRemove(t.world, func(_ ecs.Entity, f *footprint) {
		ground.Remove(f.obstacle)
		ground.RemoveGate(f.gate)
	})
}

func (t *Tactics) raise(ground *nav.Map, e ecs.Entity, f *footprint) (err error) {
	heading := 0.0
	if facing := t.headings.Get(e); facing != nil {
		heading = facing.Angle
	}
	site := Building{Half: ecs.Get[steer.Extent](t.world, e).Half}.Site(t.positions.Get(e).Vec3, heading)
	if !f.isGate {
		f.obstacle, err = ground.AddAt(site.Shape, site.Height)
		return err
	}
	gate := nav.Gate{Shape: site.Shape, Height: site.Height}
	if team := ecs.Get[audience.Team](t.world, e); team != nil {
		gate.OpenTo = []audience.Audience{*team}
	}
	f.gate, err = ground.AddGate(gate)
	return err
}

func (t *Tactics) updateMap(ecs.Time) {
	if ground := t.steering.Map(); ground != nil {
		_, err := ground.Update(t.options.MapBudget)
		t.note(err)
	}
}
