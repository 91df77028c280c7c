// Package backstage lets package replay into a server, and the C interface into a client, without
// making that public API. Packages server and client set the functions here when they are loaded.
package backstage

import (
	"log/slog"

	"github.com/dunlin-net/dunlin/internal/protocol/wire"
	"github.com/dunlin-net/dunlin/internal/replicate/page"
)

// Tap takes frames as a client would that is never short of room. Only Close may block.
type Tap interface {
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
	Attach   func(Tap)
}

// Source takes the place of a world. It writes one tick into a store, from Begin to Seal.
type Source func(s *page.Store, tick int64)

var (
	// OutletOf takes a *server.Server, for all that a spectator sees, or a *server.Player.
	OutletOf func(subject any) Outlet
	// NewServer takes *server.Options, which must agree with the format, and returns a *server.Server.
	NewServer func(options any, f *wire.Format, source Source) (any, error)
)
