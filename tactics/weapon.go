package tactics

import (
	"fmt"
	"math"

	"github.com/dunlin-net/dunlin/audience"
	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/motion"
	"github.com/dunlin-net/dunlin/steer"
)

// Weapon is a trait for units and buildings that fire at enemies by themselves. They need an audience.Team.
// A steer.Walker that has a motion.Heading turns to face its foe.
//
// It is also a component, whose numbers the game may change at any time. With a Range of zero it does not fire.
// Distances are from edge to edge, as steer.Steering.Gap gives them. It is a plain value.
type Weapon struct {
	// Range is how far it reaches, and MinRange how near an enemy is too near.
	Range, MinRange float64
	// Reload is the seconds from one shot to the next.
	Reload float64
	// Chase is how far beyond its range a unit goes after an enemy, when it is idle or on an attack-move.
	Chase float64
	// Mobile has a unit fire on the move. Otherwise it fires only while it stands, and not at all during a plain Move.
	Mobile bool
}

// Build implements ecs.Trait.
func (w Weapon) Build(b *ecs.Builder) {
	names := [...]string{"Range", "MinRange", "Reload", "Chase"}
	for i, v := range [...]float64{w.Range, w.MinRange, w.Reload, w.Chase} {
		if !(v >= 0 && v < math.Inf(1)) {
			b.Fail(fmt.Errorf("%s is %g, but must be finite and not negative", names[i], v))
		}
	}
	b.Add(w, motion.Position{}, engagement{})
}

// Shot is a weapon's firing. It is a plain value.
type Shot struct{ From, Target ecs.Entity }

// Shots returns those of the last tick. Read them in a system after FightSystem. Two may have the same target,
// so check that an entity is still alive if the game despawns what is hit. The slice is valid until the next tick.
func (t *Tactics) Shots() []Shot { return t.shots }

// Foe returns the enemy that an entity is firing at or going after, or the zero Entity.
func (t *Tactics) Foe(e ecs.Entity) ecs.Entity {
	if g := t.engagements.Get(e); g != nil && t.world.Alive(g.foe) {
		return g.foe
	}
	return ecs.Entity{}
}

// engagement is a weapon's state. The names of its fields are in saves.
type engagement struct {
	foe ecs.Entity
	// lastSeen is where the target of an Attack was when its team last saw that.
	lastSeen geom.Vec3
	// stood is where it last looked round from.
	stood geom.Vec2
	// loadedAt is the game's time from which it can fire again.
	loadedAt float64
	// aiming says that a turret has yet to point at the foe, and halted that the unit's Pause is for firing.
	aiming, halted bool
	// ordered says that an Attack may be among the unit's orders.
	ordered bool
}

// fighter is an armed entity, during a tick.
type fighter struct {
	ecs.Entity
	*Weapon
	*engagement
	team audience.Team
	// free says that it can move by itself, as neither a building nor a rider can.
	free bool
	// at and bound are a circle on the ground that holds it. They are set only for looking round.
	at    geom.Vec3
	bound float64
}

func (t *Tactics) fight(c *ecs.Chunk, weapons []Weapon, engagements []engagement, teams []audience.Team, positions []motion.Position) {
	free := (ecs.ChunkHas[steer.Ship](c) || ecs.ChunkHas[steer.Walker](c)) && !ecs.ChunkHas[motion.Attached](c)
	var headings []motion.Heading
	if ecs.ChunkHas[steer.Walker](c) && free && !ecs.ChunkHas[Mount](c) {
		headings = ecs.Column[motion.Heading](c)
	}
	for i, e := range c.Entities() {
		looks := (t.time.Tick+int64(i))%t.period == 0
		if !looks && engagements[i].foe.IsZero() {
			continue
		}
		f := fighter{Entity: e, Weapon: &weapons[i], engagement: &engagements[i], team: teams[i], free: free}
		if looks {
			before := f.foe
			f.at, f.bound = positions[i].XY().XYZ(), boundOf(c, i)
			t.lookRound(f)
			if headings != nil {
				t.face(f, &headings[i])
			}
			if f.foe != before {
				continue // a turret has not heard of this one yet
			}
		}
		if t.canFire(f) {
			// Counting from when it was loaded keeps the rate of fire exact, whatever the length of a tick.
			f.loadedAt = max(f.loadedAt, t.time.Now-t.time.Delta) + f.Reload
			t.shots = append(t.shots, Shot{e, f.foe})
		}
	}
}

// face turns a walker to its foe, or else the way that it has come, so that it does not swing back when it stops.
func (t *Tactics) face(f fighter, heading *motion.Heading) {
	const leastStep = 0.25
	way := f.at.XY().Sub(f.stood)
	first := f.stood == geom.Vec2{}
	f.stood = f.at.XY()
	if foe := t.positions.Get(f.foe); foe != nil {
		way = foe.XY().Sub(f.stood)
	} else if first {
		return
	}
	if way.Len() > leastStep && math.Abs(geom.WrapAngle(way.Angle()-heading.Angle)) > aimTolerance {
		heading.Angle = way.Angle()
	}
}

func (t *Tactics) canFire(f fighter) bool {
	if f.foe.IsZero() || f.aiming || t.time.Now <= f.loadedAt {
		return false
	}
	if f.free && !f.Mobile && t.steering.State(f.Entity) == steer.Moving {
		return false
	}
	return t.foes.visible(f.foe, f.team) && f.reaches(t.steering.Gap(f.Entity, f.foe))
}

func (w *Weapon) reaches(gap float64) bool {
	return w.Range > 0 && gap <= w.Range && max(gap, 0) >= w.MinRange
}
