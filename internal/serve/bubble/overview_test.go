package bubble_test

import (
	"testing"

	"github.com/dunlin-net/dunlin/audience"
	"github.com/dunlin-net/dunlin/internal/protocol/wire"
	"github.com/dunlin-net/dunlin/internal/replicate/page"
)

func TestAnOverviewCountsWhatIsNotSecretAndIsNotRepeated(t *testing.T) {
	const squares = 2*wire.MaxSheet + 1
	g := newGame(t)
	g.Store.Census = page.NewCensus(1)
	g.spawnRow(squares, 20*squares)
	g.spawn(5, audience.Secret{})
	c := g.join(sightOf(-500, 20))
	c.allowed.Enters = 10 // a sheet for each tick
	g.step()
	equal(t, "counted after a tick", c.overview, wire.MaxSheet)
	g.steps(3 * tickRate)
	equal(t, "counted in the end", c.overview, squares)
}
