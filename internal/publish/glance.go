package publish

import (
	"math"

	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/internal/page"
	"github.com/dunlin-net/dunlin/internal/wire"
	"github.com/dunlin-net/dunlin/motion"
)

// replica is the component of every entity that replicates. It is one cache line, with all that
// it takes to see that the entity's leg still holds, which on most ticks is all there is to do.
type replica struct {
	// last is the position at the last tick, and off how far that was from the leg. The last
	// step was vel plus slip. While there is a leash, vel is the leg's. All are in quanta.
	last [3]int64
	vel  [3]int32
	// id is, in a template, that template's index.
	id        uint32
	off, slip [3]int16
	// leash is for how many more ticks the cell and the other bands are sure to hold, if the leg does.
	leash   uint16
	heading uint16 // at the last tick that looked
	shape   shape
	class   page.Class
	// phase spreads work that is not done on every tick. It comes from the entity's
	// own state, since an id would tell of other entities.
	phase uint8
	// still counts the ticks without motion, and settled marks the bands that have been told.
	still, settled uint8
	// veiled is as in its Access.
	veiled bool
}

// quanta make one position unit. The nearest band's tolerance is then 8,000, and twice that fits an int16.
const quanta = 8

func (w *worker) quantised(p geom.Vec3) [3]int64 {
	k := w.Store.Format.Scale * quanta
	return [3]int64{int64(p.X * k), int64(p.Y * k), int64(p.Z * k)}
}

func (w *worker) measured(q [3]int64) geom.Vec3 {
	return geom.Vec3{X: float64(q[0]), Y: float64(q[1]), Z: float64(q[2])}.Scale(1 / (w.Store.Format.Scale * quanta))
}

func quantisedAngle(radians float64) uint16 { return uint16(int64(radians * wire.AnglesPerRadian)) }

// detectMotion keeps a chunk's legs within tolerance, and its entities in the right pages.
func (w *worker) detectMotion(c *ecs.Chunk, rs []replica) {
	shape := shapeOf(c)
	if shape&routed != 0 {
		w.detectRoutes(c, rs, shape)
		return
	}
	classes := classesOf(c, shape)
	if shape&placed == 0 {
		for i := range rs {
			if rs[i].shape != shape {
				w.follow(&rs[i], &pose{}, shape, classes.all)
			}
		}
		return
	}
	positions, headings, plains := ecs.Column[motion.Position](c), ecs.Column[motion.Heading](c), ecs.Column[motion.Plain](c)
	for i := range classes.each {
		if classes.of(i) != rs[i].class {
			rs[i].leash = 0
		}
	}
	// Truncation takes up to a quantum from each axis.
	limit := int64(math.Sqrt(w.limits[0])*quanta) - 2
	w.unsure = glance(w.unsure[:0], rs, positions, headings, shape, w.Store.Format.Scale*quanta, limit*limit)
	w.warm(rs)
	for _, i := range w.unsure {
		now := pose{position: positions[i].Vec3}
		if headings != nil {
			now.heading = headings[i].Angle
		}
		if plains != nil {
			now.plain = &plains[i]
		}
		w.follow(&rs[i], &now, shape, classes.of(int(i)))
	}
}

// glance takes note of the entities that keep to their legs, and appends the rows of the others.
func glance(unsure []int32, rs []replica, positions []motion.Position, headings []motion.Heading, shape shape, scale float64, limit int64) []int32 {
	positions = positions[:len(rs)]
	// An entity that faces the way it moves has no heading to watch while it does.
	var facing int32
	if shape&faces != 0 {
		facing = -1
	}
	for i := range rs {
		r, p := &rs[i], &positions[i]
		x, y, z := int64(p.X*scale), int64(p.Y*scale), int64(p.Z*scale)
		dx, dy, dz := x-r.last[0], y-r.last[1], z-r.last[2]
		if r.shape == shape && r.leash != 0 && (headings == nil || (r.vel[0]|r.vel[1])&facing != 0 || quantisedAngle(headings[i].Angle) == r.heading) {
			moved, moving := dx|dy|dz != 0, r.vel[0]|r.vel[1]|r.vel[2] != 0
			if !moved && !moving {
				continue
			}
			sx, sy, sz := dx-int64(r.vel[0]), dy-int64(r.vel[1]), dz-int64(r.vel[2])
			ox, oy, oz := sx+int64(r.off[0]), sy+int64(r.off[1]), sz+int64(r.off[2])
			const bound = 1 << 14 // keeps the squares from wrapping
			if moved && moving && uint64(ox+bound)|uint64(oy+bound)|uint64(oz+bound) < 2*bound && ox*ox+oy*oy+oz*oz <= limit {
				r.last[0], r.last[1], r.last[2] = x, y, z
				r.off[0], r.off[1], r.off[2] = int16(ox), int16(oy), int16(oz)
				r.slip[0], r.slip[1], r.slip[2] = int16(sx), int16(sy), int16(sz)
				r.leash--
				continue
			}
		}
		unsure = append(unsure, int32(i))
	}
	return unsure
}

// warm loads what follow will need for the unsure rows. Asked for together, the cache misses overlap.
func (w *worker) warm(rs []replica) {
	s, sum := w.Store, int64(0)
	for _, i := range w.unsure {
		id := rs[i].id
		sum += int64(s.Entities[id].Slot)
		for _, legs := range s.Legs {
			sum += legs[id].Tick + int64(legs[id].Accel)
		}
	}
	for _, i := range w.unsure {
		if p := s.PageOf(&s.Entities[rs[i].id]); p != nil {
			sum += p.Cell.X + int64(p.Index)
		}
	}
	w.warmed = sum
}
