package e2e

import (
	"strings"
	"testing"

	"github.com/dunlin-net/dunlin/client"
	"github.com/dunlin-net/dunlin/dunlintest"
	"github.com/dunlin-net/dunlin/transport/sim"
)

func TestConvergeReportsEndsThatWereNotExpected(t *testing.T) {
	kick := func(c *dunlintest.Client) { c.Player.Kick("idle") }
	stay := func(*dunlintest.Client) {}
	for name, test := range map[string]struct {
		end    func(c *dunlintest.Client)
		expect []client.Cause
		want   string
	}{
		"kicked":             {kick, nil, "kicked: idle"},
		"kicked as expected": {kick, []client.Cause{client.Kicked}, ""},
		"another cause":      {kick, []client.Cause{client.TimedOut}, "kicked: idle"},
		"no end at all":      {stay, []client.Cause{client.Kicked}, "should have ended"},
		"closed":             {(*dunlintest.Client).Close, nil, ""},
	} {
		t.Run(name, func(t *testing.T) {
			for others := range 2 {
				g := newGame(t, nil)
				c := g.join(sim.Perfect())
				for range others {
					g.join(sim.Perfect())
				}
				for _, cause := range test.expect {
					c.ExpectEnd(cause)
				}
				test.end(c)
				err := g.Converge()
				if (err == nil) != (test.want == "") || err != nil && !strings.Contains(err.Error(), test.want) {
					t.Errorf("with %d other clients, got %v, want %q", others, err, test.want)
				}
			}
		})
	}
}
