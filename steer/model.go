package steer

// model is what units of one make have in common.
type model struct {
	// ship is the last valid motor.
	ship   Ship
	agent  agent
	radius float64
	// ground is nil until it has had a valid motor.
	ground *ground
	// private says that it is one unit's, and so may be changed.
	private bool
}

// noModel is that of a unit that has yet to be inspected.
var noModel = new(model)

// mostModels bounds those that are shared, since a game may give its units new numbers on every tick.
const mostModels = 256

// remodel gives a unit a model like one that is wanted.
func (s *Steering) remodel(h *helm, want model) {
	if !h.private {
		if shared := s.models[want]; shared != nil {
			h.model = shared
			return
		}
		h.model = new(model)
		if len(s.models) < mostModels {
			*h.model, s.models[want] = want, h.model
			return
		}
	}
	want.private = true
	*h.model = want
}
