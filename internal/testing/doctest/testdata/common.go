// What the Go fragments of every page may take for granted.
package context

type Health struct{ HP uint8 }

var (
	Schema   *schema.Schema
	s        *server.Server
	p        *server.Player
	c        *client.Client
	w        *ecs.World
	e        ecs.Entity
	ctx      context.Context
	listener transport.Listener
	dialer   transport.Dialer
	err      error
)

// must is the tutorial's, which the guides go on using.
func must[T any](value T, err error) T { return value }
