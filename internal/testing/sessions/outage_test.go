package sessions

import (
	"sync/atomic"
	"testing"
	"time"

	"github.com/dunlin-net/dunlin/audience"
	"github.com/dunlin-net/dunlin/client"
	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/server"
)

const smallBacklog = 64 << 10

// perTick is 20,000 a second behind a gateway, which at 256 bytes each is more than 64 MiB in an outage.
// A tenth of that is still more than smallBacklog, at 3 bytes each.
func perTick(w way) int {
	if testing.Short() || !w.relayed {
		return 2000 / tickRate
	}
	return 20_000 / tickRate
}

// outage stops the bus, or else the players' own links, for 15 s. Meanwhile the game calls a function in each tick.
func (r *rig) outage(each func()) {
	var stopped atomic.Bool
	r.inGame(func() {
		err := r.server.Systems().Add(ecs.System{Name: "outage", Run: func(ecs.Time) {
			if stopped.Load() {
				each()
			}
		}})
		if err != nil {
			r.t.Error(err)
		}
	})
	set := func(down bool) {
		stopped.Store(down)
		r.broker.down.Store(down)
		for _, p := range r.players {
			p.path.Stall(down && !r.way.relayed)
		}
	}
	set(true)
	r.players[0].play(15 * time.Second)
	set(false)
}

func TestHiddenDeathsInAnOutageCountAgainstNobody(t *testing.T) {
	eachWay(t, live, func(t *testing.T, w way) {
		r := start(t, w, options{limits: server.Limits{Backlog: smallBacklog}})
		p := r.join(r.front, "")
		var ghost *ecs.Template
		var err error
		r.inGame(func() { ghost, err = r.server.Define("ghost", audience.Secret{}) })
		check(t, err)
		ghosts := make([]ecs.Entity, perTick(w))
		r.outage(func() {
			for i, e := range ghosts {
				if !e.IsZero() {
					r.server.World().Despawn(e)
				}
				ghosts[i] = r.server.Spawn(ghost, geom.V(float64(i%100), 0))
			}
		})
		p.heardAll()
		r.saw(1)
	})
}

func TestEventsInAnOutageCountOnlyAgainstThoseWhoAreOwedThem(t *testing.T) {
	eachWay(t, live, func(t *testing.T, w way) {
		r := start(t, w, options{limits: server.Limits{Backlog: smallBacklog}})
		bystander, member := r.join(r.front, ""), r.join(r.front, "")
		const team = audience.Team(2)
		// The team is empty once its one member has been overrun.
		r.inGame(func() { r.server.Players()[1].Join(team) })
		r.outage(func() {
			for i := range perTick(w) {
				server.Emit(r.server, server.To(team), Rumour{uint32(i)})
			}
		})
		member.ends(client.Overrun, "bytes are waiting")
		bystander.heardAll()
		r.saw(2, server.Overrun)
	})
}
