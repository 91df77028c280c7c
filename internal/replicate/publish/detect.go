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
	w.filterInBlocks(shape, rs, drifts, positions, headings)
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

// filterInBlocks lists in toCheck the rows that fail the fast check. What those of one block will need arrives while the next is checked.
func (w *worker) filterInBlocks(shape shape, rs []replica, drifts []drift, positions []motion.Position, headings []motion.Heading) {
	const blockRows = 128
	check := w.fastCheckFor(shape)
	w.toCheck = w.toCheck[:0]
	asked := 0
	for from := 0; from < len(rs); from += blockRows {
		listed := len(w.toCheck)
		w.toCheck = check.filter(w.toCheck, from, min(from+blockRows, len(rs)), rs, drifts, positions, headings)
		w.prefetchPages(w.toCheck[asked:listed], rs)
		w.prefetch(w.toCheck[listed:], rs, headings)
		asked = listed
	}
	w.prefetchPages(w.toCheck[asked:], rs)
}

// prefetch asks for what updateMotion will need for some rows. headings may be nil.
func (w *worker) prefetch(rows []int32, rs []replica, headings []motion.Heading) {
	s := w.Store
	for _, i := range rows {
		prefetch.Value(&s.Entities[rs[i].id])
		prefetch.Value(&w.habits[rs[i].id])
		for _, legs := range s.Legs {
			prefetch.Value(&legs[rs[i].id])
		}
		if headings != nil {
			prefetch.Value(&headings[i])
		}
	}
}

// prefetchPages follows prefetch, once the entities have had time to arrive.
func (w *worker) prefetchPages(rows []int32, rs []replica) {
	for _, i := range rows {
		w.Store.PrefetchPage(rs[i].id)
	}
}
