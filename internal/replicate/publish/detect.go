package publish

import (
	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/internal/base/prefetch"
	"github.com/dunlin-net/dunlin/motion"
)

// detectMotion keeps a chunk's legs within tolerance, and its entities in the right pages.
func (w *worker) detectMotion(c *ecs.Chunk, rs []replica) {
	shape := shapeOf(c)
	if shape&routed != 0 {
		w.detectRoutes(c, rs, shape)
		return
	}
	classes := classesOf(c, shape)
	drifts := ecs.Column[drift](c)
	if shape&placed == 0 {
		for i := range rs {
			if rs[i].shape != shape {
				drifts[i].foldInto(&rs[i])
				w.updateMotion(&rs[i], &pose{}, shape, classes.all)
			}
		}
		return
	}
	positions := ecs.Column[motion.Position](c)
	headings := ecs.Column[motion.Heading](c)
	plains := ecs.Column[motion.Plain](c)
	launches := ecs.Column[motion.Launch](c)
	for i := 0; w.pausing && i < len(rs); i++ {
		drifts[i].ticksUntilRecheck = 0 // a slow band cannot wait for its interval
	}
	for i := range classes.each {
		if classes.of(i) != rs[i].class {
			drifts[i].ticksUntilRecheck = 0
		}
	}
	check := w.fastCheckFor(shape)
	w.toCheck = check.filter(w.toCheck[:0], rs, drifts, positions, headings)
	w.prefetch(rs, headings)
	for _, i := range w.toCheck {
		now := pose{position: positions[i].Vec3}
		if headings != nil {
			now.heading = headings[i].Angle
		}
		if shape&plain != 0 {
			now.plain = &plains[i]
		}
		if launches != nil {
			now.launch = &launches[i]
		}
		drifts[i].foldInto(&rs[i])
		w.updateMotion(&rs[i], &now, shape, classes.of(int(i)))
		w.scheduleRecheck(&rs[i], &drifts[i], &now)
	}
}

// prefetch asks for what updateMotion will need for the rows in toCheck. headings may be nil.
func (w *worker) prefetch(rs []replica, headings []motion.Heading) {
	s := w.Store
	for _, i := range w.toCheck {
		prefetch.Value(&s.Entities[rs[i].id])
		prefetch.Value(&w.habits[rs[i].id])
		for _, legs := range s.Legs {
			prefetch.Value(&legs[rs[i].id])
		}
		if headings != nil {
			prefetch.Value(&headings[i])
		}
	}
	for _, i := range w.toCheck {
		s.PrefetchPage(rs[i].id)
	}
}
