package trunk

import (
	"bytes"
	"encoding/gob"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/dunlin-net/dunlin/internal/protocol/bitio"
	"github.com/dunlin-net/dunlin/internal/protocol/wire"
	"github.com/dunlin-net/dunlin/internal/replicate/page"
	"github.com/dunlin-net/dunlin/lod"
)

// Op is one thing that is said on a line. Most are about a seat, which is one connection of a client, numbered by its gateway.
type Op uint8

// Each is given with what it is about, and what follows.
const (
	end Op = iota

	// Either end says these.

	Message // seat; a message of the client's stream
	Bye     // seat; why its session is over
	Drop    // seat, whose connection is lost or is to be closed, while its session goes on

	// A gateway says these.

	Open    // nothing; it comes first
	Ping    // nothing; the gateway's clock
	Join    // seat; its remote address, its ticket
	Resume  // seat; its remote address, its token
	Inputs  // seat; a packet of them
	Horizon // seat; a tick that its client had applied before it wrote the commands that follow
	Figures // seat; its Stats
	Ask     // seat; the tick after which it has missed events
	Watch   // region, which needs a snapshot and then its changes
	Unwatch // region

	// A world says these. On each tick, it says Begin before all that refers to its store, and Tick last.

	Greet     // nothing; the Setup
	Pong      // nothing; as in a client's
	Seated    // seat; the tick before its player joined
	Begin     // tick; the number of ids
	Look      // seat; its budget, its sight
	Missed    // seat; the answer to Ask, up to this tick
	Extra     // nothing; templates and events that are in no region
	Published // region; the size of its changes
	Lapsed    // region, whose changes are no longer listed
	Snapshot  // region; its state after this tick
	Tick      // nothing
)

// ErrOp fails an operation that the end does not take, or not now.
var ErrOp = errors.New("an operation is unknown or out of place")

// Text reads a blob as a string.
func Text(r *bitio.Reader) string { return string(r.Blob(nil, math.MaxInt)) }

// ReadBye reads a blob that is a bye's packet.
func ReadBye(r *bitio.Reader) *wire.Bye {
	bye := wire.ParseBye(r.Blob(nil, math.MaxInt))
	if bye == nil || bye.Code > wire.Shutdown {
		r.Fail(ErrOp)
		return &wire.Bye{Code: wire.Malformed}
	}
	return bye
}

// Stats are a seat's figures. The counts of the past are since the last report.
type Stats struct {
	Held, Waiting, Omitted              int64
	DroppedEvents                       int64
	Sent, Repaired, Received, RoundTrip int64
}

func (s *Stats) numbers() [8]*int64 {
	return [...]*int64{&s.Held, &s.Waiting, &s.Omitted, &s.DroppedEvents, &s.Sent, &s.Repaired, &s.Received, &s.RoundTrip}
}

// Write appends the figures.
func (s *Stats) Write(w *bitio.Writer) {
	for _, n := range s.numbers() {
		w.Int(*n, 8)
	}
}

// Read replaces the figures.
func (s *Stats) Read(r *bitio.Reader) {
	for _, n := range s.numbers() {
		*n = r.Int(8)
	}
}

// Setup is all that a gateway needs to know of a game.
type Setup struct {
	TickRate int
	Scale    float64
	Grains   []wire.Grain
	Schema   []byte
	Bands    []lod.Band
	Grid     page.Grid

	CommandBytes, PacketRate, Backlog int
	Timeout                           time.Duration
}

// Encode returns the setup as bytes. Unlike JSON, gob carries a band that begins at infinity.
func (s *Setup) Encode() []byte {
	var b bytes.Buffer
	_ = gob.NewEncoder(&b).Encode(s) // plain values cannot fail
	return b.Bytes()
}

// ParseSetup reads what Encode gave, and returns it with an empty store.
func ParseSetup(data []byte) (*Setup, *page.Store, error) {
	s := new(Setup)
	if err := gob.NewDecoder(bytes.NewReader(data)).Decode(s); err != nil {
		return nil, nil, fmt.Errorf("setup: %w", err)
	}
	format, err := wire.Restore(s.TickRate, s.Scale, s.Grains, s.Schema)
	if err != nil {
		return nil, nil, fmt.Errorf("setup: %w", err)
	}
	if len(s.Bands) != len(s.Grains) || !(s.Grid.Size > 0 && s.Grid.Slack >= 0) {
		return nil, nil, errors.New("setup: its bands or its grid make no sense")
	}
	return s, page.New(format, s.Bands, s.Grid), nil
}
