package vision

import (
	"github.com/dunlin-net/dunlin/audience"
	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/fog"
	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/motion"
)

// Target is something that teams may see. The names of its fields are in saves.
type Target struct {
	At              geom.Vec3
	Flying, Cloaked bool
	// Area has the places that a building covers, of which any one is enough. It must not be changed.
	Area []geom.Vec2
	// whole says that it is all of the building that it is in.
	whole bool `save:"-"`
}

// TargetOf returns an entity that is at a place as a target, on the level as it was at the last Update.
func (f *Fog) TargetOf(e ecs.Entity, at geom.Vec3) Target {
	t := Target{At: at, Flying: carries[fog.Flying](f.world, e), Cloaked: carries[fog.Cloaked](f.world, e)}
	if f.blocked() && !t.Flying && finite(at.XY()) && ecs.Has[fog.Remembered](f.world, e) {
		if inside := f.level.footing(at).inside; inside != nil {
			t.Area = inside.area
		}
	}
	return t
}

// carries reports whether an entity has a tag, or rides on one that does.
func carries[T any](w *ecs.World, e ecs.Entity) bool {
	for range motion.MaxNesting + 1 {
		seat := ecs.Get[motion.Attached](w, e)
		if has := ecs.Has[T](w, e); has || seat == nil {
			return has
		}
		e = seat.To
	}
	return false
}

// SeenBy sets each of teams to those that had the target with the same index in sight at the last Update.
func (f *Fog) SeenBy(targets []Target, teams []audience.Teams) {
	for i := range targets {
		teams[i] = audience.Teams{}
		if finite(targets[i].At.XY()) {
			f.ask(&targets[i], &teams[i])
		}
	}
	f.answer()
	for i := range teams {
		f.neutral.share(&teams[i], teams[i])
	}
}

// ask adds the teams that see a target at a finite place, at the latest in the next call of answer.
func (f *Fog) ask(t *Target, seen *audience.Teams) {
	if t.Cloaked {
		f.cloaked = append(f.cloaked, cloaked{at: t.At.XY(), seen: seen})
	}
	l := f.level
	switch {
	case !f.blocked() || t.Flying:
	case len(t.Area) > 0:
		for _, at := range t.Area {
			if x, y := l.coordinates(at); finite(at) && l.has(x, y) {
				l.coverage.addTeams(y*l.width+x, seen)
			}
		}
		return
	case l.ask(t, seen):
		return
	}
	f.circles.targets = append(f.circles.targets, target{t.At.XY(), seen})
}

func (f *Fog) answer() {
	if f.blocked() {
		f.level.answer()
	}
	if len(f.cones.all) > 0 {
		if !f.circles.sorted {
			f.circles.targets = listObserved(f.circles.targets, f.circles.observers)
		}
		f.cones.run(f.circles.targets, f.cones.all)
	}
	if !f.blocked() || len(f.circles.targets) > 0 {
		f.circles.run()
	}
	for i := range f.cloaked {
		f.detectors.targets = append(f.detectors.targets, target{f.cloaked[i].at, &f.cloaked[i].detected})
	}
	f.detectors.run()
	for _, c := range f.cloaked {
		*c.seen = c.seen.And(c.detected)
	}
	f.cloaked = f.cloaked[:0]
}
