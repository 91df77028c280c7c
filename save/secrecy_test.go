package save_test

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/dunlin-net/dunlin/audience"
	"github.com/dunlin-net/dunlin/client"
	"github.com/dunlin-net/dunlin/dunlintest"
	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/fog"
	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/motion"
	"github.com/dunlin-net/dunlin/schema"
	"github.com/dunlin-net/dunlin/server"
	"github.com/dunlin-net/dunlin/transport"
	"github.com/dunlin-net/dunlin/transport/sim"
)

type Blast struct{ Size uint8 }

var secretSchema = schema.Must(schema.Component[Cargo](), schema.Event[Blast]())

// newMatch returns a harness whose players see far, and are in the audiences that join gives them.
func newMatch(join func(p *server.Player)) (*dunlintest.Harness, *ecs.Template) {
	h := must(dunlintest.New(secretSchema, &dunlintest.Options{Server: quiet}))
	h.Server.OnJoin(func(p *server.Player) error {
		p.See(server.View{Radius: 500})
		join(p)
		return nil
	})
	return h, must(h.Server.Define("thing", Cargo{Ore: 9}))
}

func TestNothingHiddenIsShown(t *testing.T) {
	old, thing := newMatch(func(p *server.Player) { p.Join(audience.Team(2), audience.Team(3)) })
	s, first := old.Server, must(old.Join(sim.Perfect(), nil))
	check(t, old.Run(time.Second))
	var all []ecs.Entity
	spawn := func(values ...any) ecs.Entity {
		all = append(all, s.Spawn(thing, geom.V(float64(len(all)), 0), values...))
		return all[len(all)-1]
	}
	for range 2 { // the rules of the second round have not been published when the world is saved
		check(t, old.Run(time.Second))
		spawn(audience.Owner(5), audience.Secret{})
		ecs.Set(s.World(), spawn(audience.Team(3)), fog.Covered{})
		s.Hide(spawn(), audience.Team(1))
		s.Hide(spawn(), audience.Everyone)
		s.Reveal(spawn(audience.Secret{}), first.Player.ID())
		s.Reveal(spawn(audience.Secret{}), audience.Team(1))
		s.ResetSight(all[len(all)-1], audience.Team(1))
		s.Grant(spawn(), "owner", first.Player.ID())
		s.Hide(spawn(), first.Player.ID())
	}
	s.Reveal(all[0], audience.Team(1))
	s.ResetSight(all[0], audience.Team(1))

	var h *dunlintest.Harness
	h, _ = newMatch(func(p *server.Player) {
		if string(p.Payload()) == "stranger" {
			p.Join(audience.Team(1))
		} else {
			p.Join(h.Server.FormerAudiences(first.Player.ID())...)
		}
	})
	between, _ := newMatch(nil)
	carry(t, s, between.Server, nil)
	if notes := carry(t, s, h.Server, nil); !strings.Contains(notes, "hidden from single sessions") {
		t.Errorf("the notes are %q", notes)
	}
	again, _ := newMatch(func(p *server.Player) { p.Join(audience.Team(1)) })
	carry(t, between.Server, again.Server, nil)

	// Each x is that of an entity, or 100 more if its ore can be read.
	for _, c := range []struct {
		in      *dunlintest.Harness
		payload string
		want    []int
	}{
		{h, "stranger", []int{6, 7, 14, 15}},
		{again, "stranger", []int{6, 7, 14, 15}},
		{h, "returning", []int{1, 2, 4, 9, 10, 12, 106, 114}},
	} {
		joined := must(c.in.Join(sim.Perfect(), &client.Options{Payload: []byte(c.payload)}))
		var got []int
		joined.OnAdd(func(e ecs.Entity) {
			x := int(ecs.Get[motion.Position](joined.World(), e).X + 0.5)
			if ecs.Has[Cargo](joined.World(), e) {
				x += 100
			}
			got = append(got, x)
		})
		check(t, c.in.Converge())
		if slices.Sort(got); !slices.Equal(got, c.want) || joined.Player.ID() == first.Player.ID() {
			t.Errorf("the %s player %d was sent %v, want %v", c.payload, joined.Player.ID(), got, c.want)
		}
	}
}

func TestFogOutlastsItsLastUnit(t *testing.T) {
	old, thing := newMatch(nil)
	e := old.Server.Spawn(thing, geom.V(0, 0))
	ecs.Set(old.Server.World(), e, fog.Covered{})
	step(t, old.Server, 1)
	old.Server.World().Despawn(e)
	h, _ := newMatch(func(*server.Player) {})
	carry(t, old.Server, h.Server, nil)
	c := must(h.Join(sim.Perfect(), nil))
	var heard []uint8
	client.OnEvent(c.Client, func(b client.Event[Blast]) { heard = append(heard, b.Value.Size) })
	check(t, h.Run(time.Second))
	server.Emit(h.Server, server.At(geom.V(0, 0)), Blast{1})
	server.Emit(h.Server, server.To(audience.Everyone), Blast{2})
	if check(t, h.Run(time.Second)); !slices.Equal(heard, []uint8{2}) {
		t.Errorf("the client heard %v", heard)
	}
}

// switchboard dials whichever server is up.
type switchboard struct{ *sim.Path }

func (s *switchboard) Dial() transport.Conn { return s.Path.Dial() }

func TestOldClientsCannotResume(t *testing.T) {
	h, thing := newMatch(func(*server.Player) {})
	h.Server.Spawn(thing, geom.V(1, 1))
	line := &switchboard{h.Network.Path(sim.Perfect())}
	c, now := must(client.New(secretSchema, line, nil)), time.Unix(0, 0)
	run := func() (err error) {
		for i := 0; i < 200 && err == nil; i++ {
			check(t, h.Run(25*time.Millisecond))
			now = now.Add(25 * time.Millisecond)
			err = c.Update(now)
		}
		return err
	}
	check(t, run())
	old := h.Server
	h, thing = newMatch(func(*server.Player) {})
	carry(t, old, h.Server, nil)
	h.Server.Spawn(thing, geom.V(2, 2))
	added := 0
	c.OnAdd(func(ecs.Entity) { added++ })
	held := c.World().Len()

	line.Cut()
	line.Path = h.Network.Path(sim.Perfect())
	ended, _ := errors.AsType[*client.Ended](run())
	if ended == nil || ended.Cause != client.TimedOut || !strings.Contains(ended.Text, "does not know this session") {
		t.Errorf("the session ended with %v", ended)
	}
	if held != 1 || added > 0 || len(h.Server.Players()) > 0 {
		t.Errorf("the client held %d entities and got %d more; the server has %d players", held, added, len(h.Server.Players()))
	}
}
