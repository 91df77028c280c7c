package tactics

import (
	"github.com/dunlin-net/dunlin/audience"
	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/motion"
	"github.com/dunlin-net/dunlin/spatial"
	"github.com/dunlin-net/dunlin/steer"
)

// Target is a component for entities that the weapons of other teams pick by themselves. They need an audience.Team.
// Under fog, only a team that has one in its audience.Seen picks it. A rider is not picked. It is a plain value.
type Target struct {
	// Minor is for walls and the like. Such a target is picked only if there is no other, and no unit stops or gives chase for it.
	Minor bool
}

// foes knows, for each team that is armed, which enemies it sees. Most units are far from any, and learn that from a small index.
type foes struct {
	world   *ecs.World
	allied  func(own, other audience.Team) bool
	targets *ecs.Query3[Target, motion.Position, audience.Team]
	seen    ecs.Access[audience.Seen]
	// byTeam has an entry for each of armed, which are the teams that have asked.
	byTeam [256]*enemies
	armed  audience.Teams
	// hostile has, for each team, the armed teams that would fire at it.
	hostile [256]audience.Teams
	hits    []spatial.Hit
}

// enemies are those of one team, as seen from above.
type enemies struct{ major, minor spatial.Index }

func (f *foes) init(w *ecs.World, allied func(own, other audience.Team) bool) {
	f.world, f.allied = w, allied
	f.targets = ecs.NewQuery3[Target, motion.Position, audience.Team](w, ecs.None[motion.Attached]())
	f.seen = ecs.NewAccess[audience.Seen](w)
}

// of returns a team's enemies. They are gathered from when it first asks.
func (f *foes) of(team audience.Team) *enemies {
	if f.byTeam[team] == nil {
		f.byTeam[team] = new(enemies)
		f.armed.Add(team)
	}
	return f.byTeam[team]
}

func (f *foes) opposed(own, other audience.Team) bool {
	return own != other && (f.allied == nil || !f.allied(own, other))
}

// gather fills the indices anew.
func (f *foes) gather() {
	for team := range f.armed.All() {
		f.byTeam[team].major.Reset()
		f.byTeam[team].minor.Reset()
	}
	var known audience.Teams
	f.targets.Chunks(func(c *ecs.Chunk, targets []Target, positions []motion.Position, teams []audience.Team) {
		seen, secret := ecs.Column[audience.Seen](c), ecs.ChunkHas[audience.Secret](c)
		if seen == nil && secret {
			return
		}
		for i, e := range c.Entities() {
			if !known.Has(teams[i]) {
				known.Add(teams[i])
				f.findHostile(teams[i])
			}
			watchers := f.hostile[teams[i]]
			if seen != nil {
				watchers = watchers.And(seen[i].By)
			}
			if watchers != (audience.Teams{}) {
				f.add(watchers, e, positions[i].XY(), boundOf(c, i), targets[i].Minor)
			}
		}
	})
	for team := range f.armed.All() {
		f.byTeam[team].major.Build()
		f.byTeam[team].minor.Build()
	}
}

func (f *foes) findHostile(to audience.Team) {
	f.hostile[to] = audience.Teams{}
	for team := range f.armed.All() {
		if f.opposed(team, to) {
			f.hostile[to].Add(team)
		}
	}
}

func (f *foes) add(watchers audience.Teams, e ecs.Entity, at geom.Vec2, radius float64, minor bool) {
	for team := range watchers.All() {
		index := &f.byTeam[team].major
		if minor {
			index = &f.byTeam[team].minor
		}
		index.Add(e, at.XYZ(), radius)
	}
}

// boundOf returns the radius of a circle that holds one of a chunk's entities.
func boundOf(c *ecs.Chunk, i int) float64 {
	const defaultRadius = 0.5
	if extents := ecs.Column[steer.Extent](c); extents != nil {
		return extents[i].Half.Len() + extents[i].Radius
	}
	if walkers := ecs.Column[steer.Walker](c); walkers != nil {
		return max(walkers[i].Radius, defaultRadius)
	}
	if ships := ecs.Column[steer.Ship](c); ships != nil {
		return max(ships[i].Radius, defaultRadius)
	}
	return 0
}

// visible reports whether an entity is alive, and a team can fire at it as far as sight goes.
func (f *foes) visible(e ecs.Entity, team audience.Team) bool {
	if !f.world.Alive(e) || ecs.Has[motion.Attached](f.world, e) {
		return false
	}
	if seen := f.seen.Get(e); seen != nil {
		return seen.By.Has(team)
	}
	return !ecs.Has[audience.Secret](f.world, e)
}

// worthKeeping reports whether an entity is still an enemy, and no minor target.
func (f *foes) worthKeeping(e ecs.Entity, team audience.Team) bool {
	target, side := ecs.Get[Target](f.world, e), ecs.Get[audience.Team](f.world, e)
	return target != nil && !target.Minor && side != nil && f.opposed(team, *side)
}

// An index is up to a look old, and has only circles. So it serves to find candidates, within so much more than the distance.
const indexSlack = 2

// nearsAny reports whether any enemy may be near enough for a fighter to go after.
func (t *Tactics) nearsAny(f fighter, among *enemies) (found bool) {
	stop := func(spatial.Item) bool {
		found = true
		return false
	}
	among.major.Radius(f.at, f.Range+f.Chase+f.bound+indexSlack, stop)
	among.minor.Radius(f.at, f.Range+f.bound+indexSlack, stop)
	return found
}

// nearest returns the nearest enemy within a distance of a fighter's edge that is not too near for its weapon.
func (t *Tactics) nearest(f fighter, among *spatial.Index, within float64) (foe ecs.Entity, gap float64) {
	if among.Len() == 0 {
		return foe, 0
	}
	const candidates = 3
	t.foes.hits = among.Nearest(t.foes.hits[:0], f.at, within+f.bound+indexSlack, candidates, func(item spatial.Item) bool {
		return t.foes.visible(item.Entity, f.team) && (f.MinRange == 0 || t.steering.Gap(f.Entity, item.Entity) >= f.MinRange)
	})
	gap = within
	for _, hit := range t.foes.hits {
		if g := t.steering.Gap(f.Entity, hit.Entity); g <= gap {
			foe, gap = hit.Entity, g
		}
	}
	return foe, gap
}
