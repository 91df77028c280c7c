package replay

import (
	"bytes"
	"io"
	"math"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/dunlin-net/dunlin/client"
	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/motion"
	"github.com/dunlin-net/dunlin/replay/internal/scene"
	"github.com/dunlin-net/dunlin/transport/sim"
)

func TestAMatchPlaysAsItWas(t *testing.T) {
	g, file := recorded(t, 1, 200, 12*time.Second)
	c := newCinema(t, store(t, file), PlayOptions{})
	if now := c.Server().Time().Tick - 1; float64(now) != c.tick() {
		t.Errorf("the server is at tick %d, and the replay at %g", now, c.tick())
	}
	if ticks := c.playOut(g.truth); ticks < 235 || int(c.tick()) != len(g.truth)-1 {
		t.Errorf("played %d ticks, to %g of %d", ticks, c.tick(), len(g.truth))
	}
	c.run(25)
	c.shows(g.truth, exact)
	if len(g.hits) < 30 || !slices.Equal(c.hits, g.hits) {
		t.Errorf("events %v, want %v", c.hits, g.hits)
	}
	counted := 0
	for count := range c.client.Overview() {
		counted += count.N
	}
	if s := c.Status(); counted != 160 || s.Cut || s.Damage != nil {
		t.Errorf("the overview counts %d; status %+v", counted, s)
	}
}

func TestSeekingGivesTheSameAsPlaying(t *testing.T) {
	g, file := recorded(t, 2, 60, 75*time.Second) // long enough for ids to be used again
	c, random := newCinema(t, store(t, file), PlayOptions{}), rand.New(rand.NewPCG(2, 2))
	c.client.OnRemove(func(_ ecs.Entity, why client.Reason) {
		if c.Status().Paused && why != client.OutOfView {
			t.Errorf("a seek removes an entity as %v", why)
		}
	})
	for range 40 {
		tick := random.IntN(len(g.truth) - 50)
		c.SetPaused(true)
		c.run(1)
		c.SeekTo(time.Duration(tick) * time.Second / tickRate)
		c.hits = nil
		if c.run(2); c.tick() != float64(tick) || len(c.hits) > 1 {
			t.Fatalf("sought tick %d, got to %g with events %v", tick, c.tick(), c.hits)
		}
		c.shows(g.truth, exact)
		c.SetPaused(false)
		for range 45 {
			c.run(1)
			c.shows(g.truth, exact)
		}
	}
}

func TestSpeedAndPause(t *testing.T) {
	g, file := recorded(t, 3, 40, 40*time.Second)
	c := newCinema(t, store(t, file), PlayOptions{})
	for _, speed := range []float64{2, 0.5, MaxSpeed, 1, MinSpeed, 3.25} {
		must(t, c.SetSpeed(speed))
		c.run(1)
		from, checked := c.tick(), 0
		for range 32 {
			if c.run(1); c.tick() == math.Trunc(c.tick()) {
				c.shows(g.truth, 0.01)
				checked++
			}
		}
		if c.tick()-from != 32*speed || checked == 0 && speed != 3.25 {
			t.Errorf("at speed %g, 32 ticks played %g, and %d were checked", speed, c.tick()-from, checked)
		}
		c.SeekTo(c.Status().Time)
	}
	c.run(1)
	c.SetPaused(true)
	c.run(40)
	drawn := func() (all []geom.Vec3) {
		ecs.NewQuery1[motion.Drawn](c.client.World()).Each(func(_ ecs.Entity, d *motion.Drawn) { all = append(all, d.Position) })
		return all
	}
	before, tick, clock := drawn(), c.tick(), c.client.Time().Now
	c.run(300)
	near := func(a, b geom.Vec3) bool { return a.Sub(b).Len() < 0.001 }
	if len(before) != 32 || !slices.EqualFunc(drawn(), before, near) || c.tick() != tick || c.client.Time().Now != clock {
		t.Errorf("in a pause, the position went from %g to %g and entities from %v to %v", tick, c.tick(), before, drawn())
	}
}

func TestEveryEventPlaysOnceAtAnySpeed(t *testing.T) {
	g, file := recorded(t, 4, 20, 6*time.Second)
	for _, speed := range []float64{0.3, MaxSpeed} {
		c := newCinema(t, store(t, file), PlayOptions{})
		must(t, c.SetSpeed(speed))
		must(t, c.harness.RunUntil(time.Minute, func() bool { return c.Status().Ended }))
		c.run(2)
		slices.SortFunc(c.hits, func(a, b hit) int { return int(a.Tick) - int(b.Tick) })
		if !slices.EqualFunc(c.hits, g.hits, func(a, b hit) bool { return a.Tick == b.Tick }) {
			t.Errorf("at speed %g: events %v, want %v", speed, c.hits, g.hits)
		}
	}
}

func TestOtherClients(t *testing.T) {
	g, file := recorded(t, 5, 100, 10*time.Second)
	c := newCinema(t, store(t, file), PlayOptions{})
	c.run(50)
	lossy, err := c.harness.Join(sim.Bad(), nil)
	must(t, err)
	bare, err := c.harness.JoinWith(nil, sim.TCP(), nil)
	must(t, err)
	refused := 0
	c.client.OnRefusal(func(client.Refusal) { refused++ })
	_, err = client.Send(c.client.Client, Order{1})
	must(t, err)
	for _, to := range []time.Duration{9, 1, 7} {
		c.run(30)
		c.SeekTo(to * time.Second)
	}
	c.run(160)
	want := g.truth[len(g.truth)-1]
	if wrong := c.picture(lossy).differences(want, exact); wrong != "" || refused != 1 {
		t.Errorf("%d commands were refused; over a lossy link:\n%s", refused, wrong)
	}
	for id, s := range want {
		want[id] = state{Template: s.Template, At: s.At, Heading: s.Heading}
	}
	if wrong := c.picture(bare).differences(want, exact); wrong != "" {
		t.Errorf("without a schema:\n%s", wrong)
	}
}

func TestLoop(t *testing.T) {
	g, file := recorded(t, 6, 20, 3*time.Second)
	c := newCinema(t, store(t, file), PlayOptions{Loop: true})
	c.playOut(g.truth)
	c.run(2)
	if ticks := c.playOut(g.truth); ticks != 58 || len(c.hits) != 2*len(g.hits) {
		t.Errorf("the second time took %d ticks; %d events in all, of %d", ticks, len(c.hits), len(g.hits))
	}
}

type countingReader struct {
	io.ReaderAt
	bytes int
}

func (r *countingReader) ReadAt(b []byte, offset int64) (int, error) {
	r.bytes += len(b)
	return r.ReaderAt.ReadAt(b, offset)
}

func TestASeekReadsOneInterval(t *testing.T) {
	_, file := recorded(t, 7, 20, 100*time.Second)
	from := &countingReader{ReaderAt: bytes.NewReader(file)}
	r, err := newReader(from, int64(len(file)), scene.MaxWeight)
	must(t, err)
	for tick := r.last; tick > 0; tick -= 37 {
		from.bytes = 0
		if reached := r.seek(tick); reached != tick || from.bytes > 2*len(file)/50 {
			t.Fatalf("a seek to %d reached %d, and read %d bytes of %d", tick, reached, from.bytes, len(file))
		}
	}
}

func TestControlsOverHTTP(t *testing.T) {
	_, file := recorded(t, 8, 5, 3*time.Second)
	c := newCinema(t, store(t, file), PlayOptions{})
	for _, step := range []struct {
		method, body, site string
		status             int
		want               string
	}{
		{"POST", `{"paused":true,"speed":4,"time":1.5}`, "same-origin", 200, `"paused":true,"speed":4,"time":1.5}`},
		{"POST", `{"paused":false}`, "cross-site", 403, "cross-origin"},
		{"POST", `{"paused":false,"speed":17}`, "", 400, "speed of 17"},
		{"POST", `{"pause":false}`, "", 400, `"pause"`},
		{"POST", strings.Repeat(" ", 2000) + "{}", "", 400, "too large"},
		{"PUT", `{}`, "", 405, "POST"},
		{"GET", "", "", 200, `{"cut":false,"damage":[],"ended":false,"length":2.95,"omitted":0,"paused":true,"speed":4,"time":1.5}`},
		{"POST", `{"time":1e300}`, "", 200, `"time":2.95`},
		{"GET", "", "", 200, `"ended":true`},
		{"POST", `{"time":-1}`, "", 200, `"time":0}`},
	} {
		request, answer := httptest.NewRequest(step.method, "/", strings.NewReader(step.body)), httptest.NewRecorder()
		request.Header = http.Header{"Sec-Fetch-Site": {step.site}}
		if c.ServeHTTP(answer, request); answer.Code != step.status || !strings.Contains(answer.Body.String(), step.want) {
			t.Errorf("%s %.40s: %d %s", step.method, step.body, answer.Code, answer.Body)
		}
		c.run(2)
	}
}
