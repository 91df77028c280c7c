package sessions

import (
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/dunlin-net/dunlin/client"
	"github.com/dunlin-net/dunlin/transport"
	"github.com/dunlin-net/dunlin/transport/sim"
)

// player is a client, and all that it has heard.
type player struct {
	*client.Client
	rig *rig
	// path is where it dials next.
	path  *sim.Path
	dials int
	err   error

	orders               uint32
	beats, done, refused []uint32
}

func (p *player) Dial() transport.Conn {
	p.dials++
	return p.path.Dial()
}

// dial starts a client at a door.
func (r *rig) dial(d *door, ticket string) *player { return r.dialWithKey(d, ticket, [16]byte{}) }

func (r *rig) dialWithKey(d *door, ticket string, key [16]byte) *player {
	p := &player{rig: r, path: d.Path(sim.Perfect())}
	o := &client.Options{Match: matchName, Ticket: ticket, Key: key}
	if d != r.direct {
		o.Match = r.alias
	}
	var err error
	p.Client, err = client.New(declared, p, o)
	check(r.t, err)
	client.OnEvent(p.Client, func(e client.Event[Beat]) { p.beats = append(p.beats, e.Value.Tick) })
	client.OnEvent(p.Client, func(e client.Event[Done]) { p.done = append(p.done, e.Value.Number) })
	p.OnRefusal(func(refusal client.Refusal) { p.refused = append(p.refused, uint32(refusal.Command)) })
	r.players = append(r.players, p)
	return p
}

// join is dial, until the client has the whole world.
func (r *rig) join(d *door, ticket string) *player {
	r.t.Helper()
	p := r.dial(d, ticket)
	p.plays()
	return p
}

// plays waits for the whole world, and for news of it.
func (p *player) plays() {
	p.rig.t.Helper()
	beats := len(p.beats)
	p.rig.until("the world", func() bool {
		return p.err != nil || p.Connected() && p.World().Len() == rocks && len(p.beats) > beats+tickRate/2
	})
	check(p.rig.t, p.err)
}

func (p *player) ends(cause client.Cause, text string) {
	p.rig.t.Helper()
	p.rig.until("the end", func() bool { return p.err != nil })
	if ended, ok := errors.AsType[*client.Ended](p.err); !ok || ended.Cause != cause || !strings.Contains(ended.Text, text) {
		p.rig.t.Errorf("the session ended with %q, want %v and %q", p.err, cause, text)
	}
}

// move cuts the connection, so that the client resumes at a door.
func (p *player) move(d *door, link sim.Link) {
	p.path.Cut()
	p.path = d.Path(link)
}

// play sends an order in each frame.
func (p *player) play(span time.Duration) {
	p.rig.t.Helper()
	for range span / frame {
		p.orders++
		_, err := client.Send(p.Client, Order{p.orders})
		check(p.rig.t, err)
		p.rig.run(frame)
	}
}

// heardAll checks that each beat and each answer has come once, and in order.
func (p *player) heardAll() {
	t := p.rig.t
	t.Helper()
	p.rig.run(3 * time.Second)
	p.plays()
	for i, beat := range p.beats {
		if beat != p.beats[0]+uint32(i) {
			t.Fatalf("beat %d follows beat %d", beat, p.beats[i-1])
		}
	}
	var done, refused []uint32
	for n := uint32(1); n <= p.orders; n++ {
		// A replay has no handlers.
		if refuses(n) || p.rig.way.replayed {
			refused = append(refused, n)
		} else {
			done = append(done, n)
		}
	}
	if !slices.Equal(p.done, done) || !slices.Equal(p.refused, refused) {
		t.Errorf("of %d orders, these were done:\n%v\nand these refused:\n%v", p.orders, p.done, p.refused)
	}
}
