package page

import (
	"maps"
	"slices"

	"github.com/dunlin-net/dunlin/audience"
)

// Viewer is the audiences that one player belongs to. The zero value is only in Everyone.
type Viewer struct {
	audiences []audience.Audience
	// positions says where each audience is in the list. It is nil until the list gets long.
	positions map[audience.Audience]int
	teams     audience.Teams
	spectator bool
}

// shortList is the length up to which reading a list through is quicker than looking an item up.
const shortList = 16

// Clone returns a viewer with the same audiences, which shares no memory with this one.
func (v *Viewer) Clone() *Viewer {
	clone := *v
	clone.audiences = slices.Clone(v.audiences)
	clone.positions = maps.Clone(v.positions)
	return &clone
}

// Set puts the viewer in an audience or takes it out, and reports whether that is a change.
func (v *Viewer) Set(a audience.Audience, member bool) bool {
	if a == audience.Everyone || v.In(a) == member {
		return false
	}
	if member {
		v.add(a)
	} else {
		v.remove(a)
	}
	if team, ok := a.(audience.Team); ok {
		v.teams[team/64] ^= 1 << (team % 64)
	}
	if a == audience.Spectators {
		v.spectator = member
	}
	return true
}

func (v *Viewer) add(a audience.Audience) {
	v.audiences = append(v.audiences, a)
	switch {
	case v.positions != nil:
		v.positions[a] = len(v.audiences) - 1
	case len(v.audiences) > shortList:
		v.positions = map[audience.Audience]int{}
		for i, each := range v.audiences {
			v.positions[each] = i
		}
	}
}

// remove fills the gap with the last audience, so that it takes constant time.
func (v *Viewer) remove(a audience.Audience) {
	gap := v.position(a)
	last := len(v.audiences) - 1
	v.audiences[gap] = v.audiences[last]
	if v.positions != nil {
		v.positions[v.audiences[gap]] = gap
		delete(v.positions, a)
	}
	v.audiences = v.audiences[:last]
}

// position returns where an audience is in the list, or -1.
func (v *Viewer) position(a audience.Audience) int {
	if v.positions == nil {
		return slices.Index(v.audiences, a)
	}
	if i, found := v.positions[a]; found {
		return i
	}
	return -1
}

// In reports whether the viewer belongs to an audience.
func (v *Viewer) In(a audience.Audience) bool {
	return a == audience.Everyone || v.position(a) >= 0
}

// IsOwner is In for an owner. It is asked for each secret entity, so it spares a short list the comparing of interfaces.
func (v *Viewer) IsOwner(o audience.Owner) bool {
	if v.positions != nil {
		return v.position(o) >= 0
	}
	for _, a := range v.audiences {
		if owner, ok := a.(audience.Owner); ok && owner == o {
			return true
		}
	}
	return false
}

// Audiences returns those that the viewer has joined. The slice must not be changed.
func (v *Viewer) Audiences() []audience.Audience { return v.audiences }
