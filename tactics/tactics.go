// Package tactics does what the units of any strategy game do by themselves. They pick an enemy that their team sees,
// stop or give chase, turn their turrets and fire. They board carriers, and go round buildings.
//
// It builds on package steer. What a shot does is up to the game, which reads [Tactics.Shots] after each tick.
// All its state is in components and in orders, so a save holds it.
package tactics

import (
	"errors"
	"reflect"

	"github.com/dunlin-net/dunlin/audience"
	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/internal/base/keep"
	"github.com/dunlin-net/dunlin/motion"
	"github.com/dunlin-net/dunlin/steer"
)

// Options configures a Tactics. The zero value and nil work.
type Options struct {
	// Allied reports whether the units of one team leave those of another alone. Nil means that all other teams are enemies.
	Allied func(own, other audience.Team) bool
	// MapBudget is about how many steps nav.Map.Update may take in a tick. Zero means 20,000, a few milliseconds.
	MapBudget int
}

// The names of the systems. The first runs before steer.Group, and the second after it.
const (
	MapSystem   = "tactics.map"
	FightSystem = "tactics.fight"
)

// Tactics leads the armed units, carriers and buildings of one world. It belongs to that world's goroutine.
type Tactics struct {
	world    *ecs.World
	steering *steer.Steering
	options  Options
	time     ecs.Time
	// A unit looks round once in so many ticks.
	period int64

	armed       *ecs.Query4[Weapon, engagement, audience.Team, motion.Position]
	turrets     *ecs.Query2[Turret, motion.Attached]
	engagements ecs.Access[engagement]
	positions   ecs.Access[motion.Position]
	headings    ecs.Access[motion.Heading]
	foes        foes
	shots       []Shot
	err         error
}

// New returns the tactics of a world, and adds its systems to the schedule that has the steering's.
//
// It takes charge of the steering's nav.Map, if there is one: it calls Update on each tick, and Keep for saves.
// Call it while setting up, before any Building or Mount is spawned or restored.
func New(w *ecs.World, schedule *ecs.Schedule, steering *steer.Steering, o *Options) (*Tactics, error) {
	t := &Tactics{
		world: w, steering: steering,
		armed:       ecs.NewQuery4[Weapon, engagement, audience.Team, motion.Position](w),
		turrets:     ecs.NewQuery2[Turret, motion.Attached](w),
		engagements: ecs.NewAccess[engagement](w),
		positions:   ecs.NewAccess[motion.Position](w),
		headings:    ecs.NewAccess[motion.Heading](w),
	}
	if o != nil {
		t.options = *o
	}
	switch {
	case steering == nil:
		return nil, errors.New("tactics: it needs a steering")
	case t.options.MapBudget < 0:
		return nil, errors.New("tactics: MapBudget must not be negative")
	case t.options.MapBudget == 0:
		t.options.MapBudget = 20_000
	}
	if err := schedule.Add(ecs.System{Name: MapSystem, Side: ecs.Server, Before: []string{steer.Group}, Run: t.updateMap}); err != nil {
		return nil, err
	}
	if err := schedule.Add(ecs.System{Name: FightSystem, Side: ecs.Server, After: []string{steer.Group}, Run: t.run}); err != nil {
		return nil, errors.Join(err, schedule.Remove(MapSystem))
	}
	t.foes.init(w, t.options.Allied)
	t.watchBuildings()
	t.watchMounts()
	keep.Of(w).Declare(reflect.TypeFor[Target](), reflect.TypeFor[Turret](), reflect.TypeFor[Mount](), reflect.TypeFor[Carrier]())
	return t, nil
}

// Err returns the latest reason why a building does not block or a unit could not give chase, or nil.
func (t *Tactics) Err() error { return t.err }

func (t *Tactics) note(err error) {
	if err != nil {
		t.err = err
	}
}

func (t *Tactics) run(now ecs.Time) {
	t.shots = t.shots[:0]
	if !(now.Delta > 0) {
		return
	}
	const lookSeconds = 0.25
	t.time, t.period = now, max(1, int64(lookSeconds/now.Delta+0.5))
	t.seatArrivals()
	if now.Tick%t.period == 0 {
		t.foes.gather()
	}
	t.turrets.Chunks(t.aim)
	t.armed.Chunks(t.fight)
}
