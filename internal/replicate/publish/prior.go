package publish

import (
	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/internal/replicate/carry"
	"github.com/dunlin-net/dunlin/motion"
)

// priorHeading is a heading as of the tick before the one that is published, if that was noted.
type priorHeading struct {
	angle uint16
	noted bool
}

// NotePriorAngles is for a step of several ticks, before the last of them. Turns are then measured
// over that tick alone, since over the whole step half a turn one way looks like half a turn the other.
func (p *Publisher) NotePriorAngles(riders []carry.Rider) {
	p.priorHeadings = append(p.priorHeadings[:0], make([]priorHeading, len(p.Store.Entities))...)
	p.query.Chunks(func(c *ecs.Chunk, rs []replica) {
		for i, heading := range ecs.Column[motion.Heading](c) {
			if rs[i].shape&published != 0 && finite(heading.Angle) {
				p.priorHeadings[rs[i].id] = priorHeading{quantisedAngle(heading.Angle), true}
			}
		}
		if states := ecs.Column[spinState](c); states != nil {
			for i, rotation := range ecs.Column[motion.Rotation](c) {
				states[i].prior = rotation.Quat.Unit()
			}
		}
	})
	for i := range riders {
		r := p.replicas.Get(riders[i].Entity)
		if r == nil || r.shape&published == 0 {
			continue
		}
		if state, seat := p.seatOf(r.id), &riders[i].Seat; state != nil && finite(seat.Heading) {
			state.priorHeading = priorHeading{quantisedAngle(seat.Heading), true}
			state.spin.prior = seat.Rotation
		}
	}
}

func (p *Publisher) priorHeadingOf(r *replica) priorHeading {
	if int(r.id) < len(p.priorHeadings) {
		return p.priorHeadings[r.id]
	}
	return priorHeading{}
}
