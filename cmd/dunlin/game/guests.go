package game

import (
	"crypto/rand"
	"crypto/subtle"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"unicode"

	"github.com/dunlin-net/dunlin/audience"
	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/motion"
	"github.com/dunlin-net/dunlin/server"
)

const (
	maxSpectators = 4
	// onlookers is the team of the spectators, who see only what both fleets do.
	onlookers = audience.Team(0)
	// maxName is in bytes. The lengths in Fleet and Rename repeat it.
	maxName = 48
)

var (
	errHello     = errors.New("the request to join is not a JSON object with a name")
	errTicket    = errors.New("that ticket is not of anyone here")
	errNoVacancy = errors.New("there is no fleet for you to take")
	errFull      = errors.New("both fleets and all places for spectators are taken")
)

// guest is a captain or a spectator.
type guest struct {
	// sees is the team that decides what the fog hides from it.
	sees   audience.Team
	ticket string
	// witness is a second session with the same sight. The page keeps it clear of the
	// simulated latency and loss, to mark where things really are.
	witness *server.Player
}

func (g *Game) admit(p *server.Player) error {
	var hello Hello
	if len(p.Payload()) > 0 && json.Unmarshal(p.Payload(), &hello) != nil {
		return errHello
	}
	if hello.Witness != "" {
		return g.admitWitness(p, hello.Witness)
	}
	newcomer := &guest{sees: onlookers, ticket: rand.Text()}
	if !g.appoint(p, newcomer, cleanName(hello.Name)) && g.spectators() == maxSpectators {
		return errFull
	}
	g.guests[p] = newcomer
	p.Join(newcomer.sees)
	g.guns.armed.Each(func(e ecs.Entity, _ *motion.Position, _ *audience.Team, _ *gun) { p.Pin(e) })
	p.See(server.View{Center: g.sea.front(0.5), Radius: size, Roam: 2 * size, Thin: true})
	g.brief(p)
	return nil
}

// appoint makes a guest the captain of a fleet, if it has a name and a fleet is free.
func (g *Game) appoint(p *server.Player, h *guest, name string) bool {
	free := slices.IndexFunc(g.sides[:], func(s *side) bool { return s.captain == nil })
	if name == "" || free < 0 {
		return false
	}
	s := g.sides[free]
	s.captain, ecs.Get[Fleet](g.world, s.board).Captain = p, name
	h.sees = s.team
	p.Join(s.owner, s.team)
	return true
}

// brief tells a guest's page what it needs in order to start, also after a reload.
func (g *Game) brief(p *server.Player) {
	h := g.guests[p]
	if h == nil {
		return
	}
	seat := Seat{Team: uint8(h.sees), Ticket: h.ticket, Front: g.sea.front(0.5), Sight: sight, FortRadius: fortRadius}
	if h.sees != onlookers {
		seat.Front = g.vanguard(g.sideOf(h.sees))
	}
	server.Emit(g.server, server.To(p.ID()), g.sea.chart)
	server.Emit(g.server, server.To(p.ID()), seat)
}

func (g *Game) claim(p *server.Player, c Claim) error {
	h := g.guests[p]
	if h == nil || h.sees != onlookers || !g.appoint(p, h, cleanName(c.Name)) {
		return errNoVacancy
	}
	p.Leave(onlookers)
	h.dropWitness()
	return nil
}

func (g *Game) admitWitness(p *server.Player, ticket string) error {
	for _, host := range g.guests {
		if subtle.ConstantTimeCompare([]byte(host.ticket), []byte(ticket)) == 1 {
			host.dropWitness()
			host.witness = p
			p.Join(host.sees)
			p.See(server.View{Radius: 120, Roam: 2 * size})
			return nil
		}
	}
	return errTicket
}

func (h *guest) dropWitness() {
	if h.witness != nil {
		h.witness.Kick("its ticket has passed on")
	}
}

// vanguard returns the place of the side's squadron that is nearest to the middle, or else its home.
func (g *Game) vanguard(s *side) geom.Vec2 {
	best, middle := g.ahead(s, 0), g.sea.front(0.5)
	for _, ships := range s.squadrons {
		if g.world.Alive(ships[0]) && g.place(ships[0]).Sub(middle).Len() < best.Sub(middle).Len() {
			best = g.place(ships[0])
		}
	}
	return best
}

func (g *Game) spectators() (n int) {
	for _, h := range g.guests {
		if h.sees == onlookers {
			n++
		}
	}
	return n
}

func (g *Game) dismiss(p *server.Player, _ server.Departure) {
	if h := g.guests[p]; h != nil {
		h.dropWitness()
		delete(g.guests, p)
	}
	if s, err := g.commanded(p); err == nil {
		s.captain = nil
		ecs.Get[Fleet](g.world, s.board).Captain = ""
	}
}

func (g *Game) rename(p *server.Player, r Rename) error {
	s, err := g.commanded(p)
	if err != nil {
		return err
	}
	name := cleanName(r.Name)
	if name == "" {
		return errNameless
	}
	ecs.Get[Fleet](g.world, s.board).Captain = name
	return nil
}

// cleanName drops control and formatting characters, which could disguise the text round a name,
// and cuts what is left to length. Markup stays: it is the page's job to show a name as text.
func cleanName(name string) string {
	name = strings.TrimSpace(strings.Map(func(r rune) rune {
		if !unicode.IsPrint(r) {
			return -1
		}
		return r
	}, name))
	return strings.ToValidUTF8(name[:min(len(name), maxName)], "")
}
