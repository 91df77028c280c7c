package client

import (
	"log/slog"
	"time"

	"github.com/dunlin-net/dunlin/internal/base/sealed"
	"github.com/dunlin-net/dunlin/internal/receive/learner"
)

// Options configures a Client. The zero value and nil work. It is copied on use.
type Options struct {
	// Match names the world to join, on a host that runs several. It is at most 64 bytes.
	Match string
	// Ticket is the proof of the right to join, for a host that asks for one. It is at most 1,000 bytes.
	Ticket string
	// Key is a random secret, which a program keeps in order to be the same player when it is started again. A new client
	// with the key of a player who is still there takes that player over. Zero means none.
	Key [16]byte
	// Build numbers this build of the game's client. The server can turn away those that are too old.
	Build uint32
	// Payload goes to the server with the request to join, for example a name.
	Payload []byte
	// Timeout is how long the server may be silent before the connection is taken for lost. Zero means 10 s.
	Timeout time.Duration
	// MaxMemory is roughly how many bytes the server may make the client keep. Past it, the session ends
	// as Malformed. Zero means 128 MiB and 1 KiB more for each entity, up to 1 GiB in all.
	MaxMemory int64
	// Logger is warned of the first value in each field that had to be clamped between two schemas. Nil means slog.Default.
	Logger *slog.Logger

	sealedWiring
}

type sealedWiring = sealed.Value[wiring]

// wiring is what Dunlin's own packages may hand to a client that has no schema.
type wiring struct {
	// Learner, if set, is told the server's types.
	Learner learner.Learner
	// SchemaOnly has the client decline the server's schema, whatever it is.
	SchemaOnly bool
}
