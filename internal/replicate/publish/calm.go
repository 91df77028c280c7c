package publish

// An entity is calm until its records in the nearest band overflow a leaky bucket, and again once that is empty or it has settled.

const (
	// calmSeconds is how long one nudge takes to leak away. At a higher rate, a coarse band saves more than its changes cost.
	calmSeconds = 1.5
	// busyLevel is in nudges. It is above what one turn takes.
	busyLevel = 16
	// planWeight is how many nudges a record of plans is worth.
	planWeight = 3
)

// regrade is an entity's becoming calm, or the reverse.
type regrade struct {
	id   uint32
	calm bool
}

// noteBustle takes a record of the nearest band, which is worth so many nudges.
func (w *worker) noteBustle(r *replica, weight float64) {
	if !w.graded {
		return
	}
	h, now := &w.habits[r.id], uint32(w.Store.GameTick)
	unit := calmSeconds * float64(w.Store.Format.TickRate)
	level := min(max(float64(int32(h.drainedAt-now))/unit, 0), 2*busyLevel)
	h.drainedAt = now + uint32((level+weight)*unit)
	if level == 0 || level+weight > busyLevel {
		w.setCalm(r, level == 0)
	}
}

// calmDown is for an entity that has come to rest, or starts anew.
func (w *worker) calmDown(r *replica) {
	if w.graded {
		w.habits[r.id].drainedAt = uint32(w.Store.GameTick)
		w.setCalm(r, true)
	}
}

func (w *worker) setCalm(r *replica, calm bool) {
	if h := &w.habits[r.id]; h.calm != calm {
		h.calm = calm
		w.regraded = append(w.regraded, regrade{r.id, calm})
	}
}

// applyRegrades follows applyMoves, since a new entity has no page until then.
func (p *Publisher) applyRegrades() {
	for _, w := range p.workers {
		for _, g := range w.regraded {
			p.Store.SetCalm(g.id, g.calm)
		}
	}
}
