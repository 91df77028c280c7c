package game

import (
	"encoding/json"
	"testing"
	"time"

	"github.com/dunlin-net/dunlin/client"
	"github.com/dunlin-net/dunlin/dunlintest"
	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/motion"
	"github.com/dunlin-net/dunlin/transport/sim"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// match is a game in a harness.
type match struct {
	*dunlintest.Harness
	*Game
	t testing.TB
}

func newMatch(t testing.TB, o Options) *match {
	t.Helper()
	h, err := dunlintest.New(Schema, &dunlintest.Options{Seed: 1, Server: serverOptions(), FrameRate: tickRate})
	must(t, err)
	t.Cleanup(func() { must(t, h.Close()) })
	g, err := start(h.Server, o)
	must(t, err)
	return &match{h, g, t}
}

func (m *match) run(d time.Duration) {
	m.t.Helper()
	must(m.t, m.Run(d))
}

// captain is any client of the game, with what it has been told.
type captain struct {
	*dunlintest.Client
	t        testing.TB
	seat     Seat
	shots    int
	refusals []string
}

func (m *match) join(link sim.Link, hello Hello) *captain {
	payload, err := json.Marshal(hello)
	must(m.t, err)
	joined, err := m.Join(link, &client.Options{Payload: payload})
	must(m.t, err)
	c := &captain{Client: joined, t: m.t}
	client.OnEvent(joined.Client, func(e client.Event[Seat]) { c.seat = e.Value })
	client.OnEvent(joined.Client, func(client.Event[Shot]) { c.shots++ })
	c.OnRefusal(func(r client.Refusal) { c.refusals = append(c.refusals, r.Text) })
	return c
}

// enter joins over a perfect link, and waits for the answer.
func (m *match) enter(hello Hello) *captain {
	c := m.join(sim.Perfect(), hello)
	m.run(time.Second)
	return c
}

// all returns the entities of a template that the client holds.
func (c *captain) all(template string) (found []ecs.Entity) {
	ecs.NewQuery1[motion.Position](c.World(), ecs.None[motion.FaceVelocity]()).Each(func(e ecs.Entity, _ *motion.Position) {
		if c.Template(e) == template {
			found = append(found, e)
		}
	})
	return found
}

func (c *captain) send(command any) {
	c.t.Helper()
	var err error
	switch command := command.(type) {
	case Move:
		_, err = client.Send(c.Client.Client, command)
	case Build:
		_, err = client.Send(c.Client.Client, command)
	case Survey:
		_, err = client.Send(c.Client.Client, command)
	case Claim:
		_, err = client.Send(c.Client.Client, command)
	case Rename:
		_, err = client.Send(c.Client.Client, command)
	default:
		c.t.Fatalf("%T is not a command", command)
	}
	must(c.t, err)
}
