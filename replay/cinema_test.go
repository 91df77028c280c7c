package replay

import (
	"testing"
	"time"

	"github.com/dunlin-net/dunlin/client"
	"github.com/dunlin-net/dunlin/dunlintest"
	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/motion"
	"github.com/dunlin-net/dunlin/transport/sim"
)

// cinema is a playback with a client of the game's own, over a simulated network.
type cinema struct {
	*Playback
	t       testing.TB
	harness *dunlintest.Harness
	client  *dunlintest.Client
	hits    []hit
}

func newCinema(t testing.TB, path string, o PlayOptions) *cinema {
	if o.Logger == nil {
		o.Logger = quiet()
	}
	p, err := Open(path, &o)
	must(t, err)
	h, err := dunlintest.New(gameSchema, nil) // for its network and its clock; its own server never steps
	must(t, err)
	t.Cleanup(func() { must(t, p.Close()); must(t, h.Close()) })
	p.Server().Listen(h.Network)
	h.Step = p.Server().Step
	c := &cinema{Playback: p, t: t, harness: h}
	c.client, err = h.Join(sim.Perfect(), nil)
	must(t, err)
	client.OnEvent(c.client.Client, func(e client.Event[Hit]) {
		c.hits = append(c.hits, hit{c.client.ID(e.Source), c.client.ID(e.Value.Victim), e.Value.Tick})
	})
	must(t, h.RunUntil(time.Second, c.client.Complete))
	return c
}

func (c *cinema) run(ticks int) {
	c.t.Helper()
	must(c.t, c.harness.Run(time.Duration(ticks)*time.Second/tickRate))
	must(c.t, c.client.Err)
}

// tick returns the position, in ticks from the start of the file.
func (c *cinema) tick() float64 { return float64(c.Status().Time) / float64(time.Second/tickRate) }

// picture returns what a client holds, as of the last step.
func (c *cinema) picture(of *dunlintest.Client) picture {
	now, p := c.Server().Time(), picture{}
	ecs.NewQuery(of.World()).Chunks(func(chunk *ecs.Chunk) {
		for _, e := range chunk.Entities() {
			s := stateOf(of.World(), e, of.ID)
			if leg := ecs.Get[motion.Leg](of.World(), e); leg != nil {
				s.At, s.Heading = new(leg.PositionAt(now.Now-now.Delta)), leg.HeadingAt(now.Now-now.Delta)
			}
			s.Template = of.Template(e)
			p[of.ID(e)] = s
		}
	})
	return p
}

// exact allows for the rounding of a driven leg to position units, which are a tenth of a millimetre.
const exact = 0.0003

// shows fails unless the client has the truth of the position.
func (c *cinema) shows(truth []picture, distance float64) {
	c.t.Helper()
	if wrong := c.picture(c.client).differences(truth[int(c.tick())], distance); wrong != "" {
		c.t.Fatalf("at tick %g:\n%s", c.tick(), wrong)
	}
}

// playOut checks every tick to the end, and returns how many that was.
func (c *cinema) playOut(truth []picture) (ticks int) {
	c.t.Helper()
	for c.shows(truth, exact); !c.Status().Ended; ticks++ {
		c.run(1)
		c.shows(truth, exact)
	}
	return ticks
}
