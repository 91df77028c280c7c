package gateway

import (
	"time"

	"github.com/dunlin-net/dunlin/internal/protocol/wire"
)

// camera spares the world the moves of a client's camera that would not change what is served.
type camera struct {
	// asked is the latest, which came at askedAt. served is the last that was a real move.
	asked, served wire.Camera
	askedAt       time.Duration
	waiting, set  bool
}

// rest is how long a camera must be still before the world is told exactly where.
const rest = 300 * time.Millisecond

func (c *camera) ask(message []byte, now time.Duration) (err error) {
	c.asked, err = wire.ParseCamera(message)
	c.askedAt, c.waiting = now, err == nil
	return err
}

// due reports whether to pass the latest on now. A view is served from where it was until it has moved by the slack.
func (c *camera) due(now time.Duration, slack float64) bool {
	if !c.waiting {
		return false
	}
	unmoved := c.asked
	if unmoved.Center = c.served.Center; !c.set || unmoved != c.served || c.asked.Center.Dist(c.served.Center) > slack {
		c.served, c.set = c.asked, true
	} else if now-c.askedAt < rest {
		return false
	}
	c.waiting = false
	return true
}
