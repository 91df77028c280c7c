package bench

import (
	"cmp"

	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/schema"
	"github.com/dunlin-net/dunlin/server"
)

// Health is the crowd's one replicated component.
type Health = health

// Crowd returns a server that plays the scenario of that name by itself, for real sockets. Its players
// start at so many places in turn, and their cameras may roam. The same arguments give the same crowd.
// A schema that is not nil must have Health.
func Crowd(declared *schema.Schema, entities, places int, o *server.Options) (*server.Server, error) {
	s, err := server.New(cmp.Or(declared, crowd.schema), o)
	if err != nil {
		return nil, err
	}
	g, err := crowd.start(s, Config{Entities: entities, Clients: places, Seed: 1})
	if err != nil {
		return nil, err
	}
	s.OnJoin(func(p *server.Player) error {
		view := g.view(int(p.ID()) % places)
		view.Roam = 1e6
		p.See(view)
		return nil
	})
	return s, s.Systems().Add(ecs.System{Name: "crowd", Run: g.step})
}
