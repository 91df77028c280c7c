package e2e

import (
	"errors"
	"fmt"
	"log/slog"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/dunlin-net/dunlin/audience"
	"github.com/dunlin-net/dunlin/client"
	"github.com/dunlin-net/dunlin/dunlintest"
	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/internal/protocol/wire"
	"github.com/dunlin-net/dunlin/schema"
	"github.com/dunlin-net/dunlin/server"
	"github.com/dunlin-net/dunlin/transport/sim"
)

func (g *game) send(c *dunlintest.Client, o Order) uint64 {
	g.t.Helper()
	n, err := client.Send(c.Client, o)
	g.must(err)
	return n
}

func refusalsOf(c *dunlintest.Client) *[]client.Refusal {
	var all []client.Refusal
	c.OnRefusal(func(r client.Refusal) { all = append(all, r) })
	return &all
}

func TestOrderTenThousandUnitsOverALossyLink(t *testing.T) {
	g := newGame(t, &dunlintest.Options{FrameRate: 20})
	var units, copies []ecs.Entity
	for i := range 10_000 {
		units = append(units, g.spawn(float64(i%100)/2, float64(i/100)/2))
	}
	c := g.join(sim.Link{Latency: 100 * time.Millisecond, Jitter: 50 * time.Millisecond, Loss: 0.2, Duplication: 0.1})
	for _, e := range units {
		copies = append(copies, g.copyOf(c, e))
	}
	var got [][]ecs.Entity
	server.Handle(g.Server, func(_ *server.Player, o Order) error { got = append(got, o.Units); return nil })
	g.send(c, Order{Units: copies})
	g.send(c, Order{Units: copies[5:6]})
	g.run(5 * time.Second)
	if len(got) != 2 || !slices.Equal(got[0], units) || !slices.Equal(got[1], units[5:6]) {
		t.Errorf("%d commands arrived, or not as sent", len(got))
	}
}

func TestEntitiesThatTheSenderCannotSeeDoNotResolve(t *testing.T) {
	g := newGame(t, nil)
	units := []ecs.Entity{g.spawn(0, 0), g.spawn(1, 0), g.spawn(2, 0), g.spawn(3, 0)}
	c := g.join(sim.Link{Latency: 200 * time.Millisecond})
	var order, got Order
	for _, e := range units {
		order.Units = append(order.Units, g.copyOf(c, e))
	}
	server.Handle(g.Server, func(_ *server.Player, o Order) error { got = o; return nil })
	g.send(c, order)
	g.Server.Hide(units[1], audience.Everyone)
	g.move(units[2], 1000, 0)
	g.world.Despawn(units[3])
	g.run(time.Second)
	if !slices.Equal(got.Units, []ecs.Entity{units[0], {}, {}, {}}) {
		t.Errorf("got %v", got.Units)
	}
}

func TestRefusalsReachTheSender(t *testing.T) {
	g := newGame(t, nil)
	c := g.join(sim.Bad())
	refusals := refusalsOf(c)
	unhandled := g.send(c, Order{})
	g.run(2 * time.Second)
	server.Handle(g.Server, func(_ *server.Player, o Order) error {
		if o.Power > 5 {
			return errors.New("not enough mana")
		}
		return nil
	})
	g.send(c, Order{Power: 1})
	strong := g.send(c, Order{Power: 9})
	g.run(2 * time.Second)
	if want := []client.Refusal{{Command: unhandled, Text: "the server has no handler for Order"}, {Command: strong, Text: "not enough mana"}}; !slices.Equal(*refusals, want) {
		t.Errorf("got %v", *refusals)
	}
}

func TestSendChecksTypeRangeAndSize(t *testing.T) {
	g := newGame(t, &dunlintest.Options{Server: server.Options{Limits: server.Limits{CommandBytes: 100}}})
	c := g.join(sim.Perfect())
	_, undeclared := client.Send(c.Client, Shot{})
	_, strong := client.Send(c.Client, Order{Power: 10})
	_, large := client.Send(c.Client, Order{Units: make([]ecs.Entity, 5000)})
	for want, err := range map[string]error{"no command of type": undeclared, "Order.Power": strong, "limit is 100": large} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}

func TestServerChecksRangeAndSizeItself(t *testing.T) {
	g := newGame(t, &dunlintest.Options{Server: server.Options{Limits: server.Limits{CommandBytes: 100}}})
	server.Handle(g.Server, func(_ *server.Player, o Order) error { t.Errorf("handled %+v", o); return nil })
	// A client holds back what is too large, so this is written by hand.
	_, bye := talkUntilBye(g, wire.Token{}, wire.Join{}.Append(nil), commandMessage(g, gameSchema, Order{Units: make([]ecs.Entity, 100)}))
	if bye == nil || bye.Code != wire.Overrun || !strings.Contains(bye.Text, "limit is 100 bytes") {
		t.Errorf("the one who sent too much was told %v", bye)
	}

	// A cheat with a wider range, which does not keep to the server's schema as a client would.
	type Order struct {
		Number uint32
		Units  []ecs.Entity `net:"len=10000"`
		Power  uint8        `net:"max=15"`
	}
	cheat := schema.Must(
		schema.Component[Health](), schema.Component[Burning](), schema.Component[Mood](), schema.Component[Name](),
		schema.Component[Target](), schema.Component[Cargo](), schema.Component[Purse](), schema.Shared[Species](),
		schema.Command[Order](), schema.Event[Shot](),
	)
	talk(g, wire.Token{}, wire.Join{}.Append(nil), commandMessage(g, cheat, Order{Power: 15}))
	if len(g.Server.Players()) != 1 || g.Server.Players()[0].Stats().RefusedCommands != 1 {
		t.Error("the command out of range was not refused")
	}
}

func TestCommandRate(t *testing.T) {
	g := newGame(t, &dunlintest.Options{Server: server.Options{Limits: server.Limits{CommandRate: 2}}})
	handled := 0
	server.Handle(g.Server, func(*server.Player, Order) error { handled++; return nil })
	c := g.join(sim.Perfect())
	refusals := refusalsOf(c)
	for range 25 {
		g.send(c, Order{})
	}
	g.run(time.Second)
	if handled != 20 || len(*refusals) != 5 || (*refusals)[0] != (client.Refusal{Command: 21, Text: "too many commands: the limit is 2 a second"}) {
		t.Errorf("%d handled, and refused: %v", handled, *refusals)
	}
	for range 1000 {
		g.send(c, Order{})
	}
	g.ended(c, client.Overrun, "rate limit")
}

func TestCommandsSentBeforeLeavingAreCarriedOut(t *testing.T) {
	g := newGame(t, nil)
	var log []string
	server.Handle(g.Server, func(*server.Player, Order) error { log = append(log, "order"); return nil })
	g.Server.OnLeave(func(*server.Player, server.Departure) { log = append(log, "leave") })
	c := g.join(sim.TCP())
	g.send(c, Order{})
	c.Close()
	g.run(3 * time.Second)
	if !slices.Equal(log, []string{"order", "leave"}) {
		t.Errorf("got %v", log)
	}
}

func TestEventsReachTheirTargets(t *testing.T) {
	g := newGame(t, nil)
	g.ids.offer(101, 102) // a tick has its events in order of source
	shooter, victim := g.spawn(0, 0), g.spawn(1, 0)
	red := g.join(sim.Bad())
	red.Player.Join(audience.Team(1))
	g.view.Center.X = 1000
	far := g.join(sim.Bad())
	got := map[*dunlintest.Client]string{}
	at := g.Server.Time().Now
	for _, c := range g.Clients {
		client.OnEvent(c.Client, func(e client.Event[Shot]) {
			got[c] += fmt.Sprintf("%d:%d:%d ", e.Value.Number, c.ID(e.Source), c.ID(e.Value.Shooter))
			if e.Time != at || c.Time().Now < at {
				t.Errorf("an event of %g is stamped %g, and played at %g", at, e.Time, c.Time().Now)
			}
		})
	}
	for i, to := range []server.Target{
		server.To(audience.Everyone), server.To(audience.Team(1)), server.To(far.Player.ID()), server.At(geom.V(1000, 90)), server.At(geom.V(500, 0)),
		{}, server.From(shooter), server.From(victim),
	} {
		server.Emit(g.Server, to, Shot{uint32(i), shooter})
	}
	g.world.Despawn(victim)
	g.run(3 * time.Second)
	if got[red] != "0:0:101 1:0:101 6:101:101 7:102:101 " || got[far] != "0:0:0 2:0:0 3:0:0 " {
		t.Errorf("one got %q, the other %q", got[red], got[far])
	}
}

func TestTheLogSaysWhereAHandlerPanicked(t *testing.T) {
	var log strings.Builder
	g := newGame(t, &dunlintest.Options{Server: server.Options{Logger: slog.New(slog.NewTextHandler(&log, nil))}})
	server.Handle(g.Server, func(_ *server.Player, o Order) error { return []error{nil}[o.Power] })
	c := g.join(sim.Perfect())
	_, err := client.Send(c.Client, Order{Power: 1})
	g.must(err)
	g.until(func() bool { return c.Err != nil })
	if !regexp.MustCompile(` at=\S+/message_test.go:\d+ `).MatchString(log.String()) {
		t.Errorf("the log is %s", &log)
	}
}
