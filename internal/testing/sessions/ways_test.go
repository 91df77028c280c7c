package sessions

import (
	"testing"
	"testing/synctest"
)

// way is how players reach a world.
type way struct {
	name string
	// hosted makes the world a match of a host, and replayed makes it a replay.
	hosted, replayed bool
	// relayed has players dial a gateway, and aside a listener that the match has beside its host's.
	relayed, aside bool
	// posted gives the server its own listeners once it is running.
	posted bool
}

var ways = []way{
	{name: "server"},
	{name: "host", hosted: true},
	{name: "listener of a match", hosted: true, aside: true},
	{name: "gateway to a server", relayed: true},
	{name: "gateway to a match", hosted: true, relayed: true},
	{name: "gateway to a running match", hosted: true, relayed: true, posted: true},
	{name: "replay", replayed: true},
	{name: "gateway to a replay", replayed: true, relayed: true},
}

func every(way) bool     { return true }
func hosted(w way) bool  { return w.hosted }
func relayed(w way) bool { return w.relayed }
func live(w way) bool    { return !w.replayed }

// eachWay runs a case by each way that it applies to.
func eachWay(t *testing.T, applies func(way) bool, run func(t *testing.T, w way)) {
	for _, w := range ways {
		if applies(w) {
			t.Run(w.name, func(t *testing.T) {
				synctest.Test(t, func(t *testing.T) { run(t, w) })
			})
		}
	}
}
