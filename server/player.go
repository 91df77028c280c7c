package server

import (
	"fmt"
	"runtime"
	"runtime/debug"
	"strings"
	"time"

	"github.com/dunlin-net/dunlin/audience"
	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/internal/protocol/wire"
	"github.com/dunlin-net/dunlin/internal/serve/session"
)

// Player is one client's session. It lasts through dropped connections, and through reloads of a page that has a key,
// for as long as the client comes back within Limits.Grace. What is done to a player who has left has no effect.
type Player struct {
	// Data is the game's own.
	Data any

	sealedOutlet
	players  *players
	session  *session.Session
	id       audience.Player
	self     audience.Owner
	payload  []byte
	standing standing

	views []View
	// aimed says that the session has the views as they are. pins wait for their entities to be published.
	aimed, hasCamera bool
	pins             []pin
	camera           wire.Camera

	inputs  inputQueue
	hero    hero
	screen  screen
	refused int
}

// ID returns a number that no other session of this server has. As an audience, it is this player alone.
func (p *Player) ID() audience.Player { return p.id }

// Remote names the far end of the player's latest connection, for logs.
func (p *Player) Remote() string { return p.session.Remote }

// Identity returns who the player is, as found by the Authenticate that admitted its first connection, or else nil.
func (p *Player) Identity() any { return p.session.Identity }

// Build returns the client.Options.Build of the player's client. It is the client's own word.
func (p *Player) Build() uint32 { return p.session.Build }

// Payload returns what the client sent with its latest request to join.
func (p *Player) Payload() []byte { return p.payload }

// Join puts the player in audiences.
func (p *Player) Join(audiences ...audience.Audience) { p.setMember(audiences, true) }

// Leave takes the player out of audiences, its own ID and Everyone aside. The client
// loses what it could see only through them.
func (p *Player) Leave(audiences ...audience.Audience) { p.setMember(audiences, false) }

func (p *Player) setMember(audiences []audience.Audience, member bool) {
	for _, a := range audiences {
		p.players.roster.setMember(p, mustBeAudience(a), member || a == p.id)
	}
}

// In reports whether the player is in an audience.
func (p *Player) In(a audience.Audience) bool { return p.session.Viewer.In(a) }

// Owns reports whether the player is in the audience of an entity's audience.Owner.
func (p *Player) Owns(e ecs.Entity) bool {
	owner := ecs.Get[audience.Owner](p.players.world, e)
	return owner != nil && p.session.Viewer.IsOwner(*owner)
}

// Sees reports whether, as of the last step, an entity was in the player's view and not hidden from it.
func (p *Player) Sees(e ecs.Entity) bool {
	id, _ := p.players.publisher.Published(e)
	return p.session.Sight.Sees(p.players.store, id)
}

// MaySee is like Sees, but wherever the entity is.
func (p *Player) MaySee(e ecs.Entity) bool { return p.MayRead(e, "") }

// MayRead reports whether the player may see an entity, and also those of its fields that are declared with to=fields.
func (p *Player) MayRead(e ecs.Entity, fields string) bool {
	id, state := p.players.publisher.Published(e)
	v, access := &p.session.Viewer, p.players.store.Access(id)
	return state != nil && v.Sees(access) && v.Reads(access, fields)
}

// SetBudget limits what the player is sent, in bytes per second. Zero lifts the limit.
func (p *Player) SetBudget(bytesPerSecond int) {
	if bytesPerSecond < 0 {
		panic(fmt.Sprintf("server: a budget of %d is negative", bytesPerSecond))
	}
	p.session.SetBudget(min(bytesPerSecond, 1<<30))
}

// Kick ends the session. The client is told the text.
func (p *Player) Kick(text string) { p.session.End(&wire.Bye{Code: wire.Kicked, Text: text}) }

// contain, when deferred, turns a panic of the game's over something that a player sent into the end of that player.
func (p *Player) contain(what string) {
	if cause := recover(); cause != nil {
		p.players.log.Error("a handler panicked, and its player is dropped", "handling", what, "player", p.id, "panic", cause, "at", panicSite(), "stack", string(debug.Stack()))
		p.Kick("the server failed on this " + what)
	}
}

// panicSite returns the file and line that panicked, to a function that recovers.
func panicSite() string {
	var callers [16]uintptr
	frames := runtime.CallersFrames(callers[:runtime.Callers(3, callers[:])])
	for {
		if f, more := frames.Next(); !more || !strings.HasPrefix(f.Function, "runtime.") && !strings.HasPrefix(f.Function, "internal/") {
			return fmt.Sprintf("%s:%d", f.File, f.Line)
		}
	}
}

// PlayerStats are one player's figures. They are a plain value.
type PlayerStats struct {
	// Connected is false while the session waits for its client to come back.
	Connected bool
	// Held counts the entities that the client has been sent, and Waiting those that it is about to be.
	Held, Waiting int
	// Omitted counts the entities in view that a cap or the budget keeps from it. It can be a second old.
	Omitted int
	// DroppedEvents counts the unreliable events that there was no room for.
	DroppedEvents int
	// RefusedCommands counts those that broke a limit or that a handler refused.
	RefusedCommands int
	// DroppedInputs counts those that arrived, but too fast, too late or out of range.
	DroppedInputs int
	// SentBytes counts all payload, of which RepairedBytes were sent again after a loss.
	SentBytes, RepairedBytes int64
	RoundTrip                time.Duration
}

// Stats returns the player's figures as of the last step. Those that a gateway counts can be a second old.
func (p *Player) Stats() PlayerStats {
	s := p.session.Stats()
	return PlayerStats{
		Connected: p.session.Connected(), Held: s.Held, Waiting: s.Waiting, Omitted: s.Omitted,
		DroppedEvents: s.DroppedEvents, RefusedCommands: p.refused, DroppedInputs: p.inputs.dropped,
		SentBytes: s.Sent, RepairedBytes: s.Repaired, RoundTrip: s.RoundTrip,
	}
}

// Departure is why a session ended. It is a plain value.
type Departure struct {
	Cause Cause
	// Text gives the details. If the client left, these are its own words: do not trust them.
	Text string
}

// Cause is the kind of a Departure.
type Cause uint8

// The causes for which a player leaves.
const (
	Left      = Cause(wire.Left)      // the client chose to
	Kicked    = Cause(wire.Kicked)    // by Player.Kick, a panic in a handler, or a newer session with the same ticket
	Refused   = Cause(wire.Refused)   // by one OnJoin, after an earlier one had taken the player in
	Malformed = Cause(wire.Malformed) // the client sent something unreadable
	TimedOut  = Cause(wire.TimedOut)  // the connection was lost for longer than Limits.Grace
	Overrun   = Cause(wire.Overrun)   // the client sent too much, or read too little
	Shutdown  = Cause(wire.Shutdown)  // the server was closed
)

// String names the cause.
func (c Cause) String() string { return wire.Code(c).String() }
