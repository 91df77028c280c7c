// Package tap gives recordings the frames of a world, with no player or connection.
package tap

import (
	"log/slog"

	"github.com/dunlin-net/dunlin/internal/base/sealed"
	"github.com/dunlin-net/dunlin/internal/protocol/wire"
)

// Sink takes frames as a client would that is never short of room. Only Close may block.
type Sink interface {
	wire.Sink
	// EndTick follows a tick's frames, if it had any. It reports whether the tap wants more.
	EndTick(tick int64) bool
	// Stop says that no more will come.
	Stop()
	// Done is closed once the tap has finished with all that it took, which Close waits for.
	Done() <-chan struct{}
	Close() error
}

// Outlet is where a tap goes. It is valid until the server next runs.
type Outlet struct {
	Format *wire.Format
	Logger *slog.Logger
	// Tick is the first that a tap would get, and Stepping says that its step is running.
	Tick     int64
	Stepping bool
	Attach   func(Sink)
}

// OutletOf takes a *server.Server, for all that a spectator sees, or a *server.Player.
func OutletOf(subject sealed.Holder[func() Outlet]) Outlet { return (*sealed.Open(subject))() }
