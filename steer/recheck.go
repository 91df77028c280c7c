package steer

import (
	"slices"

	"github.com/dunlin-net/dunlin/nav"
	"github.com/dunlin-net/dunlin/steer/internal/course"
)

// clearlyQuicker is the share of its time that a way must take, at most, for units to leave the one that they are on.
const clearlyQuicker = 0.9

// recheck looks at what has changed for the next cluster, and reports whether the stage is over.
func (s *Steering) recheck(o *order) bool {
	p := s.planner
	if p.next == 0 && p.search == nil {
		p.changes = s.changes
	}
	switch {
	case o.stale || !o.ready:
		s.room.endSearch(&p.search)
		return true
	case p.next == len(o.group.Clusters):
		p.stage = planned
		return true
	case p.search == nil:
		s.examine(o, o.group.Clusters[p.next])
	default:
		used, done := p.search.Advance(s.left())
		if s.spent += used; done {
			path := p.search.Path(p.points)
			p.points = path.Points
			s.room.endSearch(&p.search)
			o.stale = path.Status != nav.None && path.Cost < clearlyQuicker*p.remaining-o.group.Spacing
		}
	}
	if p.search == nil {
		p.next++
	}
	return false
}

// examine marks an order as stale if the changes have cut a cluster's way. If they may have made another quicker, it begins a search for that.
func (s *Steering) examine(o *order, c *course.Cluster) {
	p, mesh, checked := s.planner, c.Ground.Mesh, c.Checked
	if c.Checked = mesh; mesh == checked || !s.mayConcern(c, checked) {
		return
	}
	rear, underWay := s.rearOf(o, c)
	if !underWay {
		return
	}
	from, goal := c.At(rear), c.Goal().Pos
	_, top := mesh.Speeds()
	touched, built, least := false, false, never
	for change := range mesh.ChangesSince(checked) {
		s.spent += 1 + len(c.Spine)/8
		touched = touched || change.Closes && c.Touches(change, rear)
		built = built || change.Closes && change.Distance(goal, goal) <= c.Spread
		if change.Link || change.Opens && mesh.Shortcuts() {
			least = 0
		} else if change.Opens {
			least = min(least, (change.Distance(from.Pos, from.Pos)+change.Distance(goal, goal))/top)
		}
	}
	if built && s.placeIsGone(o, c) || least < never && c.Status != nav.OK && mesh.Reaches(c.Goal(), o.to) {
		o.stale = true
	}
	if o.stale || c.Fixed || !touched && least == never {
		return
	}
	p.remaining = c.Remaining(rear)
	if o.stale = p.remaining == never; !o.stale && (least < clearlyQuicker*p.remaining || touched && c.Ground.Varied()) {
		p.search = s.room.startSearch(mesh, from, c.Goal())
		s.spent += searchSteps
	}
}

// mayConcern reports whether any change since a mesh could matter to a cluster, wherever its ships are by now.
// On a large level few do, and this spares a look at each ship.
func (s *Steering) mayConcern(c *course.Cluster, since *nav.Mesh) bool {
	mesh, goal := c.Ground.Mesh, c.Goal().Pos
	lowest, top := mesh.Speeds()
	longest := c.Left(course.Progress{}) / lowest
	for change := range mesh.ChangesSince(since) {
		s.spent += 1 + len(c.Spine)/8
		fromGoal := change.Distance(goal, goal)
		if change.Closes && (fromGoal <= c.Spread || c.Touches(change, course.Progress{})) {
			return true
		}
		if change.Link || change.Opens && (c.Status != nav.OK || c.Next != nil || mesh.Shortcuts() || fromGoal/top < longest) {
			return true
		}
	}
	return false
}

// rearOf returns how far the last of a cluster's ships has got, if any is still under way.
func (s *Steering) rearOf(o *order, c *course.Cluster) (rear course.Progress, underWay bool) {
	s.spent += c.Size() / 2
	for _, i := range c.Members() {
		h := s.helms.Get(o.ships[i].ship)
		if h == nil || h.order != o {
			continue
		}
		if own := h.progress(c, s.time.Now); !underWay || own.Before(rear) {
			rear, underWay = own, true
		}
	}
	return rear, underWay
}

// progress returns how far a ship has got on its cluster's course, or somewhat less.
func (h *helm) progress(c *course.Cluster, now float64) course.Progress {
	if h.plan != h.order.plan {
		return course.Progress{}
	}
	for _, w := range h.way {
		switch {
		case w.kind == place:
			return course.Progress{Stage: int(h.stage), Along: c.Stage(int(h.stage)).Length() - h.at.Pos.Dist(c.Goal().Pos)}
		case w.onCourse() && (w.time > now || w.kind == entrance):
			return course.Progress{Stage: int(w.stage), Along: w.along - h.at.Pos.Dist(w.at.Pos)}
		}
	}
	return course.Progress{Stage: int(h.stage)}
}

func (s *Steering) placeIsGone(o *order, c *course.Cluster) bool {
	s.spent += c.Size()
	return slices.ContainsFunc(c.Members(), func(i int32) bool {
		_, on := c.Ground.Mesh.Find(o.group.Members[i].Place)
		return !on && !o.ships[i].done
	})
}
