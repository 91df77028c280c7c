package bench

import (
	"errors"
	"slices"
	"time"

	"github.com/dunlin-net/dunlin/dunlintest"
	"github.com/dunlin-net/dunlin/schema"
	"github.com/dunlin-net/dunlin/server"
	"github.com/dunlin-net/dunlin/smooth"
	"github.com/dunlin-net/dunlin/transport/sim"
)

// sampleSize is how many clients draw. The others only decode, so that a thousand are affordable.
const sampleSize = 8

// clients measures the harness's clients, each from the end of its own join.
type clients struct {
	harness *dunlintest.Harness
	view    func(client int) server.View
	// connected is the network's time when they were added.
	connected time.Duration
	joins     []join
	judge     *judge
	updates   meter
	// visible is the sum of so many counts, taken of one client after another.
	visible, counts, turn int
}

// join is the end of a client's join, and what it had been sent by then.
type join struct {
	done  bool
	at    float64
	bytes int
}

func newClients(h *dunlintest.Harness, g *game) *clients {
	cs := &clients{harness: h, view: g.view, judge: new(judge)}
	// Without a view from its first tick on, a client would be complete with nothing.
	h.Server.OnJoin(func(p *server.Player) error {
		p.See(cs.view(slices.IndexFunc(h.Clients, func(c *dunlintest.Client) bool { return c.Player == p })))
		return nil
	})
	return cs
}

// connect adds clients, which take the schemas of some builds in turn.
func (cs *clients) connect(n int, builds []*schema.Schema, link sim.Link, style smooth.Style) error {
	h := cs.harness
	cs.connected, cs.joins, h.AfterFrame = h.Network.Now(), make([]join, n), cs.afterFrame
	for i := range n {
		c, err := h.JoinWith(builds[i%len(builds)], link, nil)
		if err != nil {
			return err
		}
		// The harness leaves the sample's updates to afterFrame, which times them.
		c.Paused = i < sampleSize
		if err := errors.Join(c.SetStyle("", style), c.Systems().SetEnabled(smooth.SystemName, i < sampleSize)); err != nil {
			return err
		}
	}
	return nil
}

func (cs *clients) afterFrame() {
	h := cs.harness
	// This is the harness's own clock for a client, so that it can take over again.
	clock := time.Unix(0, 0).Add(h.Network.Now() - cs.connected)
	for i, c := range h.Clients {
		if i < sampleSize {
			cs.updates.time(func() { c.Err = c.Update(clock) })
		}
		if !cs.joins[i].done && c.Complete() {
			cs.endJoin(i)
		}
	}
	cs.judge.capture(h.Now())
}

func (cs *clients) endJoin(i int) {
	c := cs.harness.Clients[i]
	cs.joins[i] = join{done: true, at: cs.harness.Now(), bytes: c.Path.Stats().ToClient.Bytes}
	if i < sampleSize {
		cs.judge.screens = append(cs.judge.screens, newScreen(c))
	}
}

// endJoins ends the joins that are still under way, and returns their number.
func (cs *clients) endJoins() (unfinished int) {
	for i, j := range cs.joins {
		if !j.done {
			cs.endJoin(i)
			unfinished++
		}
	}
	return unfinished
}

func (cs *clients) allJoined() bool {
	return !slices.ContainsFunc(cs.joins, func(j join) bool { return !j.done })
}

// allComplete also waits for views that a budget had shrunk to grow back.
func (cs *clients) allComplete() bool {
	return !slices.ContainsFunc(cs.harness.Clients, func(c *dunlintest.Client) bool { return !c.Complete() || c.Player.Stats().Omitted > 0 })
}

// afterTick judges the frames since the last one, and counts each client's view at least once a second.
func (cs *clients) afterTick(t *truth) {
	cs.judge.settle(t)
	n := len(cs.joins)
	for range min(n, sampleSize+n/tickRate) {
		if cs.turn = (cs.turn + 1) % n; cs.joins[cs.turn].done {
			sight := sightOf(cs.harness.Clients[cs.turn].Player)
			cs.visible, cs.counts = cs.visible+t.count(&sight, t.after), cs.counts+1
		}
	}
}

// finish fills in the clients' figures, and hands the sample back to the harness.
func (cs *clients) finish(handshake int, f *Figures) {
	h := cs.harness
	joinBytes, laterBytes, seconds := 0, 0, 0.0
	for i, c := range h.Clients {
		j := cs.joins[i]
		joinBytes += max(0, j.bytes-handshake)
		later := c.Path.Stats().ToClient.Bytes - j.bytes
		laterBytes, seconds = laterBytes+later, seconds+h.Now()-j.at
		f.MostBytesPerSecond = max(f.MostBytesPerSecond, ratio(later, h.Now()-j.at))
		c.Paused = false
	}
	h.AfterFrame = nil
	f.Visible = ratio(cs.visible, cs.counts)
	f.BytesPerEntitySecond, f.JoinBytesPerEntity = ratio(laterBytes, f.Visible*seconds), ratio(joinBytes, f.Visible*float64(len(h.Clients)))
	f.ClientPerFrame = cs.updates.meanMillis()
	cs.judge.report(f)
	*cs = clients{harness: h} // the server's OnJoin keeps cs, and whatever that holds would be weighed
}
