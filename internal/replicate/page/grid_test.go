package page_test

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/internal/replicate/page"
	"github.com/dunlin-net/dunlin/lod"
)

func drawPoint(t *rapid.T, limit float64) geom.Vec2 {
	coordinate := rapid.Float64Range(-limit, limit)
	return geom.Vec2{X: coordinate.Draw(t, "x"), Y: coordinate.Draw(t, "y")}
}

func drawArea(t *rapid.T) lod.Area {
	sizes := rapid.SampledFrom([]float64{0, 0, 10, 24, 100, 2000})
	return lod.Area{
		Center: drawPoint(t, 300),
		Half:   geom.Vec2{X: sizes.Draw(t, "width"), Y: sizes.Draw(t, "height")},
		Radius: sizes.Draw(t, "radius"),
	}
}

func indexes(pages []*page.Page) (sorted []int32) {
	for _, p := range pages {
		sorted = append(sorted, p.Index)
	}
	slices.Sort(sorted)
	return sorted
}

func TestNearFindsJustThePagesAtDistanceZero(t *testing.T) {
	s := emptyStore(0)
	for i := range int64(400) {
		// Some cells have a ring of two pages, and pages of two classes.
		cell := page.Cell{X: i%20 - 10, Y: i/20 - 10}
		s.Place(s.Grow(), cell, lod.Normal)
		for n := 0; i%7 == 0 && n < 65; n++ {
			s.Place(s.Grow(), cell, lod.Major)
		}
	}
	global := s.Grow()
	s.Place(global, page.Cell{}, page.Global)
	if got := s.GlobalPages(nil); !slices.Equal(got, []*page.Page{pageOfID(s, global)}) {
		t.Errorf("the pages %v are everywhere", indexes(got))
	}
	rapid.Check(t, func(t *rapid.T) {
		area := drawArea(t)
		want := slices.DeleteFunc(slices.Clone(s.Pages), func(p *page.Page) bool {
			return p.Used == 0 || p.Class == page.Global || s.Grid.Distance(p.Cell, area) > 0
		})
		if got := s.Near(nil, area); !slices.Equal(indexes(got), indexes(want)) {
			t.Fatalf("found the pages %v, want %v", indexes(got), indexes(want))
		}
	})
}

func TestAViewHasAllWithinItsRadiusAndNothingBeyondTheMargin(t *testing.T) {
	g := page.Grid{Size: 32, Slack: 4}
	rapid.Check(t, func(t *rapid.T) {
		// Both the entity and the viewer have strayed from where they were placed.
		placed := drawPoint(t, 200)
		entity := placed.Add(drawPoint(t, g.Slack))
		served := lod.Area{Center: drawPoint(t, 50), Radius: rapid.Float64Range(0, 150).Draw(t, "radius")}
		viewer := served.Center.Add(drawPoint(t, g.Slack*0.7))
		beyond := entity.Sub(viewer).Len() - served.Radius
		inView := g.Distance(g.CellOf(placed), served) == 0
		if beyond <= 0 && !inView || beyond > g.Margin() && inView {
			t.Fatalf("an entity %g beyond the radius is in view: %v", beyond, inView)
		}
	})
}

func TestRankFollowsAZCurve(t *testing.T) {
	for want, cell := range []page.Cell{{}, {X: 1}, {Y: 1}, {X: 1, Y: 1}, {X: 2}, {X: 3}, {X: 2, Y: 1}} {
		if got := cell.Rank(); got != uint64(want) {
			t.Errorf("%v has rank %d, want %d", cell, got, want)
		}
	}
}
