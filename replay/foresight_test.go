package replay

import (
	"slices"
	"testing"
	"time"

	"github.com/dunlin-net/dunlin/audience"
	"github.com/dunlin-net/dunlin/dunlintest"
	"github.com/dunlin-net/dunlin/fog"
	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/motion"
	"github.com/dunlin-net/dunlin/replay/internal/scene"
	"github.com/dunlin-net/dunlin/server"
	"github.com/dunlin-net/dunlin/transport/sim"
)

func TestAnEnemysReplayHasNoLegsAhead(t *testing.T) {
	for team, wantPlans := range map[audience.Team]int{1: 0, 2: 1} {
		h, err := dunlintest.New(gameSchema, &dunlintest.Options{Server: server.Options{Logger: quiet()}})
		must(t, err)
		s, file := h.Server, new(memory)
		scout, err := s.Define("scout", fog.Sight{Radius: 10})
		must(t, err)
		s.Spawn(scout, geom.V(0, 0), audience.Team(1))
		ship := s.World().Spawn(scout, audience.Team(2), motion.NewRoute(motion.Leg{}, motion.Leg{Start: 3, Speed: 5}))
		s.OnJoin(func(p *server.Player) error {
			p.Join(team)
			p.See(server.View{Radius: 100})
			_, err := RecordPlayer(p, "match", &Options{Create: into(file)})
			return err
		})
		_, err = h.Join(sim.Perfect(), nil)
		must(t, err)
		must(t, h.Run(2500*time.Millisecond))
		must(t, h.Close())

		r, opened, err := openFile(store(t, file.Bytes()))
		must(t, err)
		r.seek(r.last)
		handle := slices.IndexFunc(r.scene.Entities, func(e *scene.Entity) bool { return e != nil && e.NetID == s.ID(ship) })
		if plans := r.scene.Entities[handle].Plans; len(plans) != wantPlans {
			t.Errorf("the replay of team %d ends with the plans %+v", team, plans)
		}
		must(t, opened.Close())
	}
}
