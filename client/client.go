// Package client keeps a copy of what a server lets one player see, in an ECS world
// of its own, and moves it smoothly.
//
// A Client belongs to one goroutine. Its world changes only inside Update, which
// is also where all callbacks run.
package client

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/internal/base/sealed"
	"github.com/dunlin-net/dunlin/internal/protocol/clock"
	"github.com/dunlin-net/dunlin/internal/protocol/codec"
	"github.com/dunlin-net/dunlin/internal/protocol/wire"
	"github.com/dunlin-net/dunlin/internal/receive/learner"
	"github.com/dunlin-net/dunlin/internal/receive/mirror"
	"github.com/dunlin-net/dunlin/internal/receive/smoothing"
	"github.com/dunlin-net/dunlin/schema"
	"github.com/dunlin-net/dunlin/smooth"
	"github.com/dunlin-net/dunlin/transport"
)

// Client is one player's end of a session.
type Client struct {
	fog fogMap

	// types are the game's own, and typed is false if it has declared none. served are the server's, once it has described them.
	types, served *codec.Set
	typed         bool
	clamps        clamps
	world         *ecs.World
	systems       *ecs.Schedule
	smoother      *smooth.Smoother
	network       smoothing.Remote // of the smoother
	attached      map[string][]any
	styles        map[string]smooth.Style
	session       session
	clock         clock.Clock
	hooks         hooks
	outbox        outbox
	inputs        inputs
	hero          hero
	// maxMemory is as in Options.
	maxMemory int64
	// learner is nil unless the types come from the server.
	learner learner.Learner
	// schemaOnly is as in wiring.
	schemaOnly bool

	// welcome and mirror are nil until the server has admitted the player.
	welcome *wire.Welcome
	mirror  *mirror.Mirror

	// epoch is the time of the first Update, from which local counts.
	epoch        time.Time
	started      bool
	local, shown time.Duration
	// real is the server's real time in the last frame, and time the game's.
	real float64
	time ecs.Time
}

// New returns a client that connects on its first Update. Its schema may be of another
// build than the server's; see docs/reference/patching.md. With nil, it gets poses only.
func New(declared *schema.Schema, dialer transport.Dialer, o *Options) (*Client, error) {
	if dialer == nil {
		return nil, errors.New("client: the dialer is nil")
	}
	types, err := wire.WithPose(codec.SetOf(declared))
	if err != nil {
		return nil, err
	}
	o = cmp.Or(o, &Options{})
	if o.Timeout < 0 {
		return nil, fmt.Errorf("client options: Timeout is %v, but must not be negative", o.Timeout)
	}
	if o.MaxMemory < 0 {
		return nil, fmt.Errorf("client options: MaxMemory is %d, but must not be negative", o.MaxMemory)
	}
	hello := wire.Hello{Version: wire.Version, Key: o.Key, Build: o.Build, Match: o.Match, Ticket: o.Ticket}
	if err := hello.Check(); err != nil {
		return nil, fmt.Errorf("client options: %w", err)
	}
	c := &Client{types: types, typed: declared != nil, world: ecs.NewWorld(nil), attached: map[string][]any{}, styles: map[string]smooth.Style{}}
	c.systems, c.smoother = ecs.NewSchedule(c.world, ecs.Client), smooth.New(c.world)
	c.maxMemory = o.MaxMemory
	c.clamps.logger = cmp.Or(o.Logger, slog.Default())
	c.network = smoothing.RemoteOf(c.smoother)
	wired := sealed.Open(&o.sealedWiring)
	c.learner, c.schemaOnly = wired.Learner, wired.SchemaOnly
	if c.learner != nil {
		c.learner.Attach((*untyped)(c))
	}
	join := wire.Join{Payload: o.Payload}
	if c.typed {
		join.Schema = wire.FingerprintOf(types)
	} else if c.schemaOnly {
		join.Schema = wire.Fingerprint{1} // as good as certainly not the server's
	}
	c.session = newSession(dialer, cmp.Or(o.Timeout, 10*time.Second), hello, join)
	return c, c.systems.Add(c.smoother.System())
}

// World returns the client's world. An entity with a position has the components
// motion.Position and motion.Heading, which are its true pose, and motion.Drawn, the pose to show.
func (c *Client) World() *ecs.World { return c.world }

// Systems returns the systems that each Update runs. The first is smooth.SystemName.
func (c *Client) Systems() *ecs.Schedule { return c.systems }

// Attach gives the entities of one of the server's templates parts of the client's own,
// as ecs.World.Define takes them. It must come before the first such entity does.
func (c *Client) Attach(template string, parts ...any) {
	c.attached[template] = append(c.attached[template], parts...)
}

// Update takes in what has arrived, calls the callbacks, runs the systems and sends
// what is due. Call it once a frame, with the time of that frame.
//
// A lost connection is not an error: the client dials again and the session carries on.
// An error means that the session is over. It is an *Ended, and every later call returns it too.
func (c *Client) Update(now time.Time) error {
	if !c.started {
		c.epoch, c.started = now, true
	}
	c.local = max(c.local, now.Sub(c.epoch))
	if c.session.ended == nil {
		c.runFrame()
	}
	if c.session.closing {
		c.finishClosing()
	}
	if c.session.ended != nil {
		return c.session.ended
	}
	return nil
}

func (c *Client) runFrame() {
	c.shown = c.clock.Advance(c.local)
	c.session.receive(c.local, (*receiver)(c))
	if c.mirror != nil {
		c.session.fail(c.mirror.Relink())
		c.advance()
		c.followRest()
		c.mirror.ShowPlans(c.real)
		c.styleArrivals()
		c.playInputs()
		c.mirror.Postpone(c.real)
		c.session.fail(c.hooks.dispatch(c.mirror))
		c.mirror.Sweep(c.time.Now)
		c.systems.Run(c.time)
	}
	if c.session.ended == nil {
		c.sendInputs()
		c.outbox.flush(&c.session, c.local)
		c.session.send(c.local)
	}
}

// advance settles the server time that this frame shows.
func (c *Client) advance() {
	if !c.clock.Running() {
		c.shown = c.clock.Advance(c.local)
	}
	now := c.shown.Seconds()
	if !c.clock.Running() {
		now = c.welcome.Seconds(max(c.mirror.Newest, 0))
	}
	now = max(now, c.real)
	game, delta := c.mirror.Clock.Advance(now)
	realDelta := now - c.real
	if c.real == 0 {
		delta, realDelta = 0, 0
	}
	c.real = now
	c.time = ecs.Time{
		Tick: int64(game * float64(c.welcome.TickRate)), Now: game, Delta: delta,
		Behind: now - game, DeltaBehind: realDelta - delta,
	}
}

// Connect calls Update until the client has all that is in its first view, for
// programs that have nothing to show before then.
func (c *Client) Connect(ctx context.Context) error {
	frames := time.NewTicker(5 * time.Millisecond)
	defer frames.Stop()
	for {
		if err := c.Update(time.Now()); err != nil || c.Complete() {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-frames.C:
		}
	}
}

// Time returns the game's time that the last Update showed. It goes backwards only with a
// seek in a replay, or if the game slowed down while the client had no news for over a second.
func (c *Client) Time() ecs.Time { return c.time }

// Speed returns how fast the game's time runs, by the latest news: 0 in a pause, and 1 for real time.
func (c *Client) Speed() float64 {
	if c.mirror == nil {
		return 1
	}
	return c.mirror.Clock.Speed()
}

// Connected reports whether the client has joined, and has not lost its connection since it last had one.
func (c *Client) Connected() bool { return c.mirror != nil && c.session.greeted && !c.session.closing }

// Complete reports whether the client has every entity that the server means it to have.
// It first becomes true when the join has finished.
func (c *Client) Complete() bool { return c.mirror != nil && c.mirror.Complete && c.clock.Running() }

// ID returns the number by which the server and all clients know an entity, or 0 if
// it is the client's own. A minute after an entity is destroyed, its number may be used again.
func (c *Client) ID(e ecs.Entity) uint32 {
	if c.mirror == nil {
		return 0
	}
	return c.mirror.NetID(e)
}

// Entity returns the entity that has an ID, or the zero Entity if the client does not hold it.
func (c *Client) Entity(id uint32) ecs.Entity {
	if c.mirror == nil {
		return ecs.Entity{}
	}
	return c.mirror.Entity(id)
}

// Template returns the name of the server's template that an entity was spawned from, or "".
func (c *Client) Template(e ecs.Entity) string {
	if c.mirror == nil {
		return ""
	}
	return c.mirror.Template(e)
}
