package session

import (
	"maps"

	"github.com/dunlin-net/dunlin/audience"
	"github.com/dunlin-net/dunlin/internal/replicate/page"
)

// Interest is a player's audiences, views and pins as the game sets them. Once a tick they become its Sight.
type Interest struct {
	// Sight is as of the last tick, and Edition counts its changes.
	Sight   page.Sight
	Edition uint64
	// Viewer is for reading. It is the player's audiences now.
	Viewer page.Viewer

	pins                                     page.Pins
	viewerChanged, viewsChanged, pinsChanged bool
}

// SetMember puts the player in an audience, or takes it out.
func (n *Interest) SetMember(a audience.Audience, member bool) {
	if n.Viewer.Set(a, member) {
		n.viewerChanged = true
	}
}

// SetViews replaces the views, as the tick is being sent. Each catches up only when it has moved by more than the slack.
func (n *Interest) SetViews(views []page.View, slack float64) {
	if len(views) != len(n.Sight.Views) {
		n.Sight.Views = append(n.Sight.Views[:0], views...)
		n.viewsChanged = true
	}
	for i, v := range views {
		served, unmoved := &n.Sight.Views[i], v
		unmoved.Center = served.Center
		if unmoved != *served || v.Center.Sub(served.Center).Len() > slack {
			*served = v
			n.viewsChanged = true
		}
	}
}

// SetPin makes a published entity relevant wherever it is, or ends that.
func (n *Interest) SetPin(id uint32, pinned bool) {
	if n.pins[id] == pinned {
		return
	}
	if n.pins == nil {
		n.pins = page.Pins{}
	}
	if pinned {
		n.pins[id] = true
	} else {
		delete(n.pins, id)
	}
	n.pinsChanged = true
}

// settle brings the Sight up to a tick that has been published, and reports whether that is a change.
func (n *Interest) settle(store *page.Store) bool {
	if len(n.pins) > 0 && len(store.Departures) > 0 {
		for id := range n.pins {
			n.SetPin(id, store.Entities[id].Live())
		}
	}
	if !n.viewerChanged && !n.viewsChanged && !n.pinsChanged {
		return false
	}
	if n.viewerChanged {
		n.Sight.Viewer = n.Viewer.Clone()
	}
	if n.pinsChanged {
		n.Sight.Pins = maps.Clone(n.pins)
	}
	n.viewerChanged, n.viewsChanged, n.pinsChanged = false, false, false
	n.Edition++
	return true
}
