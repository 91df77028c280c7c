package wire

import "errors"

// SetMotion makes m a copy of another motion, in the memory that it has for plans. The Spin is left to the caller.
func (m *Whole) SetMotion(to *Whole) {
	m.Mode = to.Mode
	m.Leg = to.Leg
	m.Plans = append(m.Plans[:0], to.Plans...)
}

func (m *Whole) takesPlans() bool { return m.Placed && m.Band == 0 && m.Parent == 0 }

// Advance has an entity's motion follow the plans that have started by a tick.
func (f *Format) Advance(m *Whole, tick int64) error {
	rest, ok := f.Grains[0].Advance(&m.Leg, m.Plans, tick)
	m.Plans = rest
	if !ok {
		return ErrLeg
	}
	return nil
}

var errUnplaced = errors.New("correction to an entity without a position")

// Correct applies a record of Nudges or Corrections to an entity's motion.
func (f *Format) Correct(m *Whole, c *Correction, tick int64) error {
	if !m.Placed {
		return errUnplaced
	}
	if len(m.Plans) > 0 && f.Advance(m, tick) != nil || !f.GrainOf(m.Mode).Apply(&m.Leg, c, tick, m.Faces) {
		return ErrLeg
	}
	return nil
}

// Replan applies a record of Plans to an entity's motion. They take the place of those that start at or after the first of them.
func (f *Format) Replan(m *Whole, plans []Plan, tick int64) error {
	if !m.takesPlans() {
		return errPlan
	}
	if err := f.Advance(m, tick); err != nil {
		return err
	}
	m.Plans = append(Before(m.Plans, plans[0].Tick), plans...)
	return f.Advance(m, tick)
}
