package bench

import (
	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/motion"
	"github.com/dunlin-net/dunlin/spatial"
)

// census counts what the units of a war are doing, so that a run shows that it has done the work. Its own time is in no figure.
type census struct {
	war   *landWar
	solid *ecs.Query1[motion.Position]
	index spatial.Index
	// before has the units' places a tick before a count.
	before map[ecs.Entity]geom.Vec3

	ticks, firstDeaths                  int
	counted, moving, fighting, touching int
}

func newCensus(war *landWar, solid *ecs.Query1[motion.Position]) *census {
	return &census{war: war, solid: solid, before: map[ecs.Entity]geom.Vec3{}}
}

// afterTick counts once a second.
func (c *census) afterTick() {
	if c.ticks == 0 {
		c.firstDeaths = c.war.deaths
	}
	switch c.ticks++; c.ticks % tickRate {
	case 1:
		clear(c.before)
		c.solid.Each(func(e ecs.Entity, at *motion.Position) { c.before[e] = at.Vec3 })
	case 2:
		c.count()
	}
}

func (c *census) count() {
	const near, leastSpeed = 1.2, 0.5
	w := c.war
	reach := func(e ecs.Entity) (radius, firing float64) {
		b := branches[w.branchOf(e)]
		return near * b.radius, b.firingRange
	}
	c.index.Reset()
	c.solid.Each(func(e ecs.Entity, at *motion.Position) {
		radius, _ := reach(e)
		c.index.Add(e, at.Vec3, radius)
	})
	c.index.Build()
	c.solid.Each(func(e ecs.Entity, at *motion.Position) {
		radius, firing := reach(e)
		c.counted++
		if before, known := c.before[e]; known && at.Sub(before).Len()*tickRate > leastSpeed {
			c.moving++
		}
		if w.steering.Gap(e, w.tactics.Foe(e)) <= firing {
			c.fighting++
		}
		c.index.Radius(at.Vec3, radius, func(other spatial.Item) bool {
			if other.Entity != e {
				c.touching++
			}
			return other.Entity == e
		})
	})
}

func (c *census) report(f *Figures) {
	f.MovingShare, f.FightingShare, f.TouchingShare = ratio(c.moving, c.counted), ratio(c.fighting, c.counted), ratio(c.touching, c.counted)
	f.DeathsPerSecond = ratio(tickRate*(c.war.deaths-c.firstDeaths), c.ticks)
}
