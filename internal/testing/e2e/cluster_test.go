package e2e

import (
	"context"
	"log/slog"
	"math/rand/v2"
	"slices"
	"testing/synctest"
	"time"

	"github.com/dunlin-net/dunlin/internal/relay/gateway"
	"github.com/dunlin-net/dunlin/internal/relay/trunk"
	"github.com/dunlin-net/dunlin/internal/serve/accept"
	"github.com/dunlin-net/dunlin/transport"
)

// cluster puts gateways between a game's clients and its server, on a bus in memory that can be broken.
type cluster struct {
	game     *game
	rand     *rand.Rand
	gateways []*gateway.Gateway
	buses    []*memoryBus
	// world is the server's end, and doors has each gateway's listener.
	world *trunk.Listener
	doors []*door

	loss       float64
	down       bool
	maxPayload int
	// lose, if set, picks more messages to lose. published counts the bytes on each subject.
	lose      func(subject string) bool
	published map[string]int
	// expectErrors lets the gateways log them.
	expectErrors bool
	// halted stops the world's steps.
	halted bool
	// paused stops the gateways' steps. tamper, if set, may change each message that is delivered.
	paused bool
	tamper func(message []byte)
}

func (g *game) useGateways(n int, seed uint64) *cluster {
	c := &cluster{game: g, rand: rand.New(rand.NewPCG(seed, 2)), maxPayload: 1 << 20, published: map[string]int{}}
	for i := range n {
		c.doors = append(c.doors, new(door))
		c.gateways = append(c.gateways, c.newGateway(i))
	}
	c.world = trunk.Listen(c.newBus(), nil)
	g.Server.Listen(c.world)
	g.cluster, g.Step, g.AfterFrame = c, g.step, c.step
	g.t.Cleanup(func() {
		for _, gate := range c.gateways {
			g.must(gate.Close())
		}
	})
	return c
}

// step is Server.Step, between two steps of any gateways. They take the new connections before the server can.
func (g *game) step() (err error) {
	if g.cluster == nil {
		return g.Server.Step()
	}
	if g.cluster.step(); !g.cluster.halted {
		err = g.Server.Step()
	}
	g.cluster.step()
	return err
}

func (c *cluster) newGateway(i int) *gateway.Gateway {
	return gateway.New(gateway.Options{
		Open: func(name string) trunk.Bus {
			bus := c.newBus()
			bus.world = name
			return bus
		},
		Random: c.rand.Uint64, Workers: 1 + c.rand.IntN(2), Listeners: []transport.Listener{c.doors[i]},
		Gate: &accept.Gate{Handshake: 10 * time.Second, Log: slog.New(failOnError{c.game})},
	})
}

func (c *cluster) step() {
	for conn, _ := c.game.Network.Accept(); conn != nil; conn, _ = c.game.Network.Accept() {
		d := c.doors[c.rand.IntN(len(c.doors))]
		*d = append(*d, conn)
	}
	for _, gate := range c.gateways {
		if !c.paused {
			c.game.must(gate.Step(c.game.Network.Now()))
		}
	}
}

// kill replaces a gateway, which gets to say nothing more to the world.
func (c *cluster) kill(i int) {
	was := c.down
	c.down = true
	c.game.must(c.gateways[i].Close())
	c.gateways[i], c.down = c.newGateway(i), was
	c.game.must(c.gateways[i].Step(c.game.Network.Now()))
}

func (c *cluster) killAll() {
	for i := range c.gateways {
		c.kill(i)
	}
}

func (c *cluster) heal() { c.loss, c.down, c.lose = 0, false, nil }

func (c *cluster) sum(figure func(gateway.Stats) int) (total int) {
	for _, gate := range c.gateways {
		total += figure(gate.Stats)
	}
	return total
}

type memoryBus struct {
	*cluster
	world    string
	subjects map[string]bool
	queue    [][]byte
}

func (c *cluster) newBus() *memoryBus {
	b := &memoryBus{cluster: c, subjects: map[string]bool{}}
	c.buses = append(c.buses, b)
	return b
}

func (b *memoryBus) Publish(subject string, data []byte) {
	if b.published[subject] += len(data); len(data) > b.maxPayload {
		b.game.t.Errorf("a message of %d bytes is too large for the bus", len(data))
	}
	for _, to := range b.buses {
		if to.world == b.world && to.subjects[subject] && !b.down && b.rand.Float64() >= b.loss && (b.lose == nil || !b.lose(subject)) {
			if to.queue = append(to.queue, slices.Clone(data)); b.tamper != nil {
				b.tamper(to.queue[len(to.queue)-1])
			}
		}
	}
}

func (b *memoryBus) Receive() (p transport.Packet) {
	if len(b.queue) > 0 {
		p.Data, b.queue = b.queue[0], b.queue[1:]
	}
	return p
}

func (b *memoryBus) Subscribe(subject string)   { b.subjects[subject] = true }
func (b *memoryBus) Unsubscribe(subject string) { delete(b.subjects, subject) }
func (b *memoryBus) MaxPayload() int            { return b.maxPayload }
func (b *memoryBus) Connected() bool            { return !b.down }
func (b *memoryBus) Refused() bool              { return false }

func (b *memoryBus) Close() {
	if len(b.subjects) > 0 {
		b.game.t.Errorf("a bus is closed with the subscriptions %v", b.subjects)
	}
}

// door is a listener of the connections that have been dealt to one gateway.
type door []transport.Conn

func (d *door) Close() error { return nil }

func (d *door) Accept() (conn transport.Conn, _ error) {
	if len(*d) > 0 {
		conn, *d = (*d)[0], (*d)[1:]
	}
	return conn, nil
}

// authenticate has the world check tickets. That runs beside the game, so the test must be in a synctest bubble.
func (c *cluster) authenticate(f accept.Authenticator) {
	c.world.Authenticate = f
	c.game.AfterFrame = func() {
		synctest.Wait()
		c.step()
	}
}

// failOnError is a log in which an error fails the test, since a gateway would otherwise recover from it unseen.
type failOnError struct{ game *game }

func (f failOnError) Enabled(_ context.Context, level slog.Level) bool {
	return level >= slog.LevelError && !f.game.cluster.expectErrors
}
func (f failOnError) WithAttrs([]slog.Attr) slog.Handler { return f }
func (f failOnError) WithGroup(string) slog.Handler      { return f }

func (f failOnError) Handle(_ context.Context, r slog.Record) error {
	var attrs []slog.Attr
	r.Attrs(func(a slog.Attr) bool { attrs = append(attrs, a); return true })
	f.game.t.Errorf("%s: %v", r.Message, attrs)
	return nil
}
