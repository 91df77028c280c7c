package e2e

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/dunlin-net/dunlin/audience"
	"github.com/dunlin-net/dunlin/client"
	"github.com/dunlin-net/dunlin/dunlintest"
	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/lod"
	"github.com/dunlin-net/dunlin/motion"
	"github.com/dunlin-net/dunlin/schema"
	"github.com/dunlin-net/dunlin/server"
	"github.com/dunlin-net/dunlin/transport/sim"
)

type (
	Layer struct {
		Version uint8
		Tiles   []uint16 `net:"len=80000"`
	}
	Score struct {
		Kills uint32
		Hero  ecs.Entity
	}
	Board struct {
		Scores map[string]Score `net:"len=12000|12"`
		Secret []uint32         `net:"len=2000,to=owner"`
	}
)

var itemSchema = schema.Must(schema.Component[Layer](), schema.Component[Board]())

func randomLayer(r *rand.Rand, n int) Layer {
	tiles := make([]uint16, n)
	for i := range tiles {
		tiles[i] = uint16(r.Uint32())
	}
	return Layer{Tiles: tiles}
}

func fullBoard(n int) Board {
	scores := map[string]Score{}
	for i := range n {
		scores[fmt.Sprint("p", i)] = Score{Kills: uint32(i)}
	}
	return Board{Scores: scores}
}

// hoard is a game with one entity that has a list of 70,000 and a map of 10,000.
type hoard struct {
	*game
	keeper ecs.Entity
}

func newHoard(t testing.TB, o *dunlintest.Options) hoard {
	g := newGameOf(t, itemSchema, o)
	g.unit = g.define("unit", motion.Position{})
	return hoard{g, g.spawn(0, 0, randomLayer(rand.New(rand.NewPCG(1, 2)), 70_000), fullBoard(10_000))}
}

func (h hoard) layer() *Layer { return ecs.Get[Layer](h.world, h.keeper) }
func (h hoard) board() *Board { return ecs.Get[Board](h.world, h.keeper) }

// cost returns all the bytes that a client is sent in the second after a change, beyond those of a quiet second.
func (g *game) cost(c *dunlintest.Client, change func()) int {
	second := func() int {
		before := c.Path.Stats().ToClient.Bytes
		g.run(time.Second)
		return c.Path.Stats().ToClient.Bytes - before
	}
	quiet := second()
	change()
	return second() - quiet
}

func TestOneItemCostsLittle(t *testing.T) {
	ways := map[string]struct {
		gateways int
		bands    []lod.Band
	}{
		"direct": {}, "through a gateway": {gateways: 1},
		"in a slow band": {bands: []lod.Band{{Tolerance: 0.1, Interval: 500 * time.Millisecond}}},
	}
	for name, way := range ways {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			h := newHoard(t, &dunlintest.Options{FrameRate: 20, Server: server.Options{Bands: way.bands}})
			if way.gateways > 0 {
				h.useGateways(way.gateways, 1)
			}
			c := h.join(sim.Perfect())
			h.run(2 * time.Second)
			var told []client.Item
			client.OnItem(c.Client, func(_ ecs.Entity, _ *Layer, item client.Item) { told = append(told, item) })
			client.OnItem(c.Client, func(_ ecs.Entity, _ *Board, item client.Item) { told = append(told, item) })
			tile := func(change client.ItemChange, index int) client.Item {
				return client.Item{Field: "Tiles", Change: change, Index: index}
			}
			score := func(change client.ItemChange, key string) client.Item {
				return client.Item{Field: "Scores", Change: change, Key: key}
			}
			for _, step := range []struct {
				change func()
				want   []client.Item
			}{
				{func() { h.layer().Tiles[43_210]++ }, []client.Item{tile(client.Changed, 43_210)}},
				{func() { h.layer().Tiles = append(h.layer().Tiles, 7) }, []client.Item{tile(client.Added, 70_000)}},
				{func() { h.layer().Tiles = slices.Delete(h.layer().Tiles, 12, 13) }, []client.Item{tile(client.Removed, 12)}},
				{func() { h.layer().Tiles = slices.Insert(h.layer().Tiles, 5, 9) }, []client.Item{tile(client.Added, 5)}},
				{func() { h.layer().Tiles = append(h.layer().Tiles[1:], 3) }, []client.Item{tile(client.Removed, 0), tile(client.Added, 70_000)}},
				{func() { h.layer().Version++ }, nil},
				{func() { h.board().Scores["p77"] = Score{Kills: 1 << 30} }, []client.Item{score(client.Changed, "p77")}},
				{func() { h.board().Scores["newcomer"] = Score{} }, []client.Item{score(client.Added, "newcomer")}},
				{func() { delete(h.board().Scores, "p5000") }, []client.Item{score(client.Removed, "p5000")}},
			} {
				told = nil
				if bytes := h.cost(c, step.change); bytes >= 100 || !slices.Equal(told, step.want) {
					t.Errorf("%+v took %d bytes, and the client was told %+v", step.want, bytes, told)
				}
				if wrong := h.Wrong(c); len(wrong) > 0 {
					t.Fatal(wrong)
				}
			}
		})
	}
}

func TestChangesThatWereMissedCostNoMoreThanThemselves(t *testing.T) {
	h := newHoard(t, &dunlintest.Options{FrameRate: 20})
	c := h.join(sim.Perfect())
	before := c.Path.Stats().ToClient.Bytes
	c.Path.Stall(true)
	for i := range 100 {
		h.layer().Tiles[700*i]++
		h.run(tick)
	}
	h.Heal()
	h.converge()
	if bytes := c.Path.Stats().ToClient.Bytes - before; bytes > 100*100 {
		t.Errorf("100 items took %d bytes", bytes)
	}
}

func TestTheLastChangeToALargeValueArrivesByItem(t *testing.T) {
	h := newHoard(t, &dunlintest.Options{FrameRate: 20})
	c := h.join(sim.Perfect())
	var last uint16
	c.OnRemove(func(e ecs.Entity, _ client.Reason) { last = ecs.Get[Layer](c.World(), e).Tiles[9] })
	bytes := h.cost(c, func() {
		h.layer().Tiles[9] = 4242
		h.world.Despawn(h.keeper)
	})
	if bytes >= 100 || last != 4242 {
		t.Errorf("the death took %d bytes, and the last value was %d", bytes, last)
	}
}

func TestAnEditMendsWhatAGameDidToItsOwnCopy(t *testing.T) {
	h := newHoard(t, &dunlintest.Options{FrameRate: 20})
	c := h.join(sim.Perfect())
	slices.Sort(seen[Layer](h.game, c, h.keeper).Tiles)
	clear(seen[Board](h.game, c, h.keeper).Scores)
	h.layer().Tiles[1]++
	delete(h.board().Scores, "p1")
	h.converge()
}

func TestAReferenceInAMapFollowsItsEntity(t *testing.T) {
	g := newGameOf(t, itemSchema, nil)
	g.unit = g.define("unit", motion.Position{})
	hero := g.spawn(1000, 0)
	keeper := g.spawn(0, 0, Board{Scores: map[string]Score{"ada": {Hero: hero}}})
	c := g.join(sim.Perfect())
	for _, x := range []float64{0, 1000, 0} {
		g.Server.Teleport(hero, geom.V(x, 0))
		g.run(time.Second)
		if got := seen[Board](g, c, keeper).Scores["ada"].Hero; got != g.copyOf(c, hero) || got.IsZero() != (x > 0) {
			t.Errorf("with the hero at %g, the reference is %v", x, got)
		}
	}
}

// worstLag drives an entity round a circle until done, and returns how far off it was drawn at worst, in seconds of its way.
func worstLag(g *game, c *dunlintest.Client, runner ecs.Entity, done func() bool) (worst float64) {
	const speed, radius = 5, 5
	defer g.drive(runner, func(seconds float64) geom.Vec3 { return geom.Direction(seconds * speed / radius).Scale(radius).XYZ() })()
	g.run(3 * time.Second)
	g.AfterFrame = func() {
		off := seen[motion.Drawn](g, c, runner).Position.Sub(ecs.Get[motion.Position](g.world, runner).Vec3)
		worst = max(worst, off.Len()/speed)
	}
	g.until(done)
	g.AfterFrame = nil
	return worst
}

func TestALargeValueDoesNotHoldUpMotion(t *testing.T) {
	large := func(seed uint64) Layer { return randomLayer(rand.New(rand.NewPCG(seed, 3)), 70_000) }
	arrivals := map[string]func(g *game, holder ecs.Entity) ecs.Entity{
		"as a change": func(g *game, holder ecs.Entity) ecs.Entity {
			ecs.Set(g.world, holder, large(1))
			return holder
		},
		"with an entity":  func(g *game, _ ecs.Entity) ecs.Entity { return g.spawn(1, 1, large(2)) },
		"with a template": func(g *game, _ ecs.Entity) ecs.Entity { return g.Server.Spawn(g.define("map", large(3)), geom.Vec3{}) },
	}
	// The value is 140 kB. Finding a link's rate makes one short queue, which is longer where answers come late or unevenly.
	links := map[string]struct {
		sim.Link
		mostLag, mostTime float64
	}{
		"datagrams":     {sim.Link{Latency: 30 * time.Millisecond, Capacity: 20_000}, 0.1, 12},
		"a stream":      {sim.Link{Latency: 30 * time.Millisecond, Capacity: 20_000, Reliable: true}, 0.3, 12},
		"a bad link":    {sim.Link{Latency: 75 * time.Millisecond, Jitter: 20 * time.Millisecond, Loss: 0.05, Capacity: 50_000}, 0.45, 6},
		"a thin link":   {sim.Link{Latency: 30 * time.Millisecond, Capacity: 8_000}, 0.2, 32},
		"a fast stream": {sim.Link{Latency: 20 * time.Millisecond, Capacity: 2_000_000, Reliable: true}, 0.1, 2},
		"a long stream": {sim.Link{Latency: 100 * time.Millisecond, Capacity: 100_000, Reliable: true}, 0.1, 6},
		"a budget":      {sim.Link{Latency: 30 * time.Millisecond}, 0.1, 8},
	}
	for how, arrive := range arrivals {
		for over, link := range links {
			t.Run(how+" over "+over, func(t *testing.T) {
				t.Parallel()
				g := newGameOf(t, itemSchema, nil)
				g.unit = g.define("unit", motion.Position{})
				runner, holder := g.spawn(5, 0), g.spawn(0, 0, Layer{})
				c := g.join(link.Link)
				if link.Capacity == 0 {
					c.Player.SetBudget(20_000)
				}
				quietUntil := g.Now() + 10
				usual := worstLag(g, c, runner, func() bool { return g.Now() > quietUntil })
				var e ecs.Entity
				var began float64
				lag := worstLag(g, c, runner, func() bool {
					if e.IsZero() {
						e, began = arrive(g, holder), g.Now()
					}
					layer := seen[Layer](g, c, e)
					if layer != nil && len(layer.Tiles)%70_000 != 0 || layer == nil && !g.copyOf(c, e).IsZero() {
						t.Fatal("the client has part of the value, or the entity without it")
					}
					return layer != nil && len(layer.Tiles) > 0
				})
				took := g.Now() - began
				t.Logf("motion was up to %.2f s behind, against %.2f s before, and the value took %.1f s", lag, usual, took)
				if lag > link.mostLag || took > link.mostTime || c.Player.Stats().Omitted > 0 {
					t.Errorf("want at most %g s and %g s, and %d were left out", link.mostLag, link.mostTime, c.Player.Stats().Omitted)
				}
				g.converge()
			})
		}
	}
}

// ledger is a copy of a client's collections that is kept up from OnItem alone.
type ledger struct {
	tiles  map[ecs.Entity][]uint16
	scores map[ecs.Entity]map[string]uint32
}

func kills(b *Board) map[string]uint32 {
	all := map[string]uint32{}
	if b != nil {
		for name, score := range b.Scores {
			all[name] = score.Kills
		}
	}
	return all
}

func tilesOf(l *Layer) []uint16 {
	if l == nil {
		return nil
	}
	return slices.Clone(l.Tiles)
}

func keepLedger(c *dunlintest.Client) *ledger {
	l := &ledger{map[ecs.Entity][]uint16{}, map[ecs.Entity]map[string]uint32{}}
	c.OnAdd(func(e ecs.Entity) {
		l.tiles[e], l.scores[e] = tilesOf(ecs.Get[Layer](c.World(), e)), kills(ecs.Get[Board](c.World(), e))
	})
	c.OnRemove(func(e ecs.Entity, _ client.Reason) {
		delete(l.tiles, e)
		delete(l.scores, e)
	})
	client.OnItem(c.Client, func(e ecs.Entity, layer *Layer, item client.Item) {
		switch item.Change {
		case client.Added:
			l.tiles[e] = slices.Insert(l.tiles[e], item.Index, layer.Tiles[item.Index])
		case client.Changed:
			l.tiles[e][item.Index] = layer.Tiles[item.Index]
		case client.Removed:
			l.tiles[e] = slices.Delete(l.tiles[e], item.Index, item.Index+1)
		}
	})
	client.OnItem(c.Client, func(e ecs.Entity, board *Board, item client.Item) {
		if name, isScore := item.Key.(string); isScore && item.Change == client.Removed {
			delete(l.scores[e], name)
		} else if isScore {
			l.scores[e][name] = board.Scores[name].Kills
		}
	})
	return l
}

// TestSimulatorOfItems changes collections of all sizes at random, while links, budgets, gateways and
// audiences come and go. All must converge, and so must a copy that is kept from OnItem.
func TestSimulatorOfItems(t *testing.T) {
	for seed := range uint64(seedCount(t, 24, 4)) {
		t.Run(fmt.Sprint("seed=", seed), func(t *testing.T) {
			t.Parallel()
			simulateItems(t, seed)
		})
	}
}

func simulateItems(t *testing.T, seed uint64) {
	r := rand.New(rand.NewPCG(seed, 4))
	o := &dunlintest.Options{Seed: seed, FrameRate: 20, Server: server.Options{Workers: 1 + r.IntN(2)}}
	if r.IntN(2) == 0 {
		o.Server.Bands = lod.ThreeBands()
	}
	g := newGameOf(t, itemSchema, o)
	if seed%2 == 1 {
		g.useGateways(2, seed)
	}
	g.unit = g.define("unit", motion.Position{}, randomLayer(r, []int{0, 10, 9000}[r.IntN(3)]), audience.Owner(1))
	keepers := []ecs.Entity{g.spawn(0, 0, randomLayer(r, 70_000), fullBoard(10_000))}
	for range 5 {
		keepers = append(keepers, g.spawn(0, 0, fullBoard(r.IntN(100))))
	}
	ledgers := map[*dunlintest.Client]*ledger{}
	for range 2 {
		c := g.dial(sim.Perfect(), nil)
		ledgers[c] = keepLedger(c)
	}
	g.until(func() bool { return g.Clients[0].Connected() && g.Clients[1].Connected() })
	for range 200 {
		for range r.IntN(3) {
			i := r.IntN(len(keepers))
			keepers[i] = changeKeeper(g, r, keepers[i], keepers)
		}
		troubleClient(g, r, g.Clients[r.IntN(2)])
		g.run(tick)
	}
	if g.Heal(); g.cluster != nil {
		g.cluster.heal()
	}
	g.converge()
	for c, l := range ledgers {
		for e := range l.tiles {
			if !slices.Equal(l.tiles[e], tilesOf(ecs.Get[Layer](c.World(), e))) || !maps.Equal(l.scores[e], kills(ecs.Get[Board](c.World(), e))) {
				t.Errorf("the items that OnItem told of do not add up to entity %d", c.ID(e))
			}
		}
	}
}

// changeKeeper returns the entity, or the one that has taken its place.
func changeKeeper(g *game, r *rand.Rand, e ecs.Entity, all []ecs.Entity) ecs.Entity {
	if !ecs.Has[Layer](g.world, e) {
		ecs.Set(g.world, e, randomLayer(r, r.IntN(600)))
	}
	layer, board := ecs.Get[Layer](g.world, e), ecs.Get[Board](g.world, e)
	at, name := r.IntN(len(layer.Tiles)+1), fmt.Sprint("p", r.IntN(200))
	some := randomLayer(r, []int{1, 1, 5, 100, 2000}[r.IntN(5)]).Tiles
	switch n := r.IntN(60); {
	case n < 12:
		copy(layer.Tiles[at:], some)
	case n < 20 && len(layer.Tiles) < 75_000:
		layer.Tiles = slices.Insert(layer.Tiles, at, some...)
	case n < 28:
		layer.Tiles = slices.Delete(layer.Tiles, at, min(at+len(some), len(layer.Tiles)))
	case n < 36:
		board.Scores[name] = Score{Kills: r.Uint32(), Hero: all[r.IntN(len(all))]}
	case n < 42:
		delete(board.Scores, name)
	case n < 48:
		board.Secret = append(board.Secret[min(len(board.Secret), len(some)/2):], make([]uint32, min(len(some), 300))...)
		board.Secret = board.Secret[:min(len(board.Secret), 2000)]
	case n < 50:
		layer.Version++
	case n < 55:
		g.Server.Teleport(e, geom.V([]float64{0, 40, 90, 600}[r.IntN(4)], 0))
	case n == 55:
		g.Server.Hide(e, audience.Everyone)
	case n == 56:
		g.Server.ResetSight(e, audience.Everyone)
	case n == 57 && e != all[0]:
		ecs.Remove[Layer](g.world, e)
	case n == 58 && e != all[0]:
		copy(layer.Tiles, some)
		g.world.Despawn(e)
		return g.spawn(0, 0, fullBoard(r.IntN(100)))
	}
	return e
}

func troubleClient(g *game, r *rand.Rand, c *dunlintest.Client) {
	switch n := r.IntN(100); {
	case n < 3:
		c.Path.SetLink([]sim.Link{sim.Perfect(), sim.Bad(), {Capacity: 30_000}}[n])
	case n < 6:
		c.Path.Stall(n == 3)
	case n < 8:
		c.Player.SetBudget((n - 6) * 10_000)
	case n < 10:
		c.Player.Join(audience.Owner(1))
	case n < 12:
		c.Player.Leave(audience.Owner(1))
	case n == 12:
		c.Path.Cut()
	case n == 13 && g.cluster != nil:
		g.cluster.kill(r.IntN(2))
	case n < 18 && g.cluster != nil:
		g.cluster.loss = []float64{0, 0, 0, 0.1}[n%4]
	}
}

func BenchmarkALargeValueThatDoesNotChange(b *testing.B) {
	for _, kept := range []reflect.Type{reflect.TypeFor[Layer](), reflect.TypeFor[Board]()} {
		b.Run(kept.Name(), func(b *testing.B) {
			h := newHoard(b, &dunlintest.Options{Server: server.Options{Workers: 1}})
			if kept == reflect.TypeFor[Layer]() {
				ecs.Remove[Board](h.world, h.keeper)
			} else {
				ecs.Remove[Layer](h.world, h.keeper)
			}
			b.ReportAllocs()
			for b.Loop() {
				h.must(h.Server.Step())
			}
		})
	}
}

type (
	rider struct {
		Mount ecs.Entity
		Rank  uint8
	}
	convoy struct {
		Carts  []ecs.Entity    `net:"len=8"`
		Riders map[uint8]rider `net:"len=8"`
	}
)

func TestAnItemChangesWhenItsReferenceDoes(t *testing.T) {
	g := newGameOf(t, schema.Must(schema.Component[convoy]()), nil)
	g.unit = g.define("unit", motion.Position{})
	near, far := g.spawn(1, 0), g.spawn(1000, 0)
	keeper := g.spawn(0, 0, convoy{[]ecs.Entity{near, far, near}, map[uint8]rider{1: {near, 1}, 2: {far, 2}}})
	c := g.join(sim.Perfect())
	var got []client.Item
	client.OnItem(c.Client, func(_ ecs.Entity, _ *convoy, item client.Item) { got = append(got, item) })
	relinked := []client.Item{{Field: "Carts", Change: client.Changed, Index: 1}, {Field: "Riders", Change: client.Changed, Key: uint8(2)}}
	g.Server.Teleport(far, geom.V(2, 0))
	g.run(time.Second)
	same(t, "on arrival", got, relinked)

	got = nil
	g.Server.Teleport(far, geom.V(1000, 0))
	carts := &ecs.Get[convoy](g.world, keeper).Carts
	*carts = append(*carts, near)
	g.run(time.Second)
	same(t, "on leaving, beside an edit", got, slices.Insert(relinked, 1, client.Item{Field: "Carts", Change: client.Added, Index: 3}))
}

func TestAnArrayOnlyChangesWhereTheServerHasASlice(t *testing.T) {
	type fixed struct{ Tiles [4]uint16 }
	g := newGameOf(t, itemSchema, nil)
	g.unit = g.define("unit", motion.Position{})
	e := g.spawn(0, 0, Layer{Tiles: []uint16{9, 1, 1, 3, 4}})
	c := g.dialWith(schema.Must(schema.Component[fixed]().Named("Layer")), silent)
	g.converge()
	kept := *seen[fixed](g, c, e)
	client.OnItem(c.Client, func(_ ecs.Entity, v *fixed, item client.Item) {
		same(t, "the change", item.Change, client.Changed)
		kept.Tiles[item.Index] = v.Tiles[item.Index]
	})
	for _, tiles := range [][]uint16{{1, 1, 3, 4}, {1, 3}, nil, {5, 6, 7, 8, 9}} {
		ecs.Set(g.world, e, Layer{Tiles: tiles})
		g.converge()
		same(t, "the copy", kept, *seen[fixed](g, c, e))
	}
}
