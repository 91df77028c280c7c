package sessions

import (
	"testing"
	"time"

	"github.com/dunlin-net/dunlin/client"
	"github.com/dunlin-net/dunlin/server"
)

func TestANewClientTakesOverThePlayerOfItsKeyInAFullGame(t *testing.T) {
	eachWay(t, every, func(t *testing.T, w way) {
		r, key := start(t, w, options{limits: server.Limits{Players: 1}}), [16]byte{7}
		old := r.dialWithKey(r.front, "", key)
		old.plays()
		old.play(time.Second)
		r.dialWithKey(r.front, "", [16]byte{8}).ends(client.Full, "1 players")

		fresh := r.dialWithKey(r.front, "", key)
		fresh.plays()
		old.ends(client.Kicked, "joined again")
		fresh.play(time.Second)
		fresh.heardAll()
		r.saw(1)
	})
}
