package page

import (
	"math"

	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/lod"
)

// Cell is one square of the grid.
type Cell struct{ X, Y int64 }

// Rank returns the cell's place on a Z-order curve.
func (c Cell) Rank() (rank uint64) {
	for bit := range 32 {
		rank |= (uint64(c.X>>bit&1) | uint64(c.Y>>bit&1)<<1) << (2 * bit)
	}
	return rank
}

// Grid divides the ground into squares.
type Grid struct {
	Size float64
	// Slack is how far an entity may stray from its cell, and a viewer from the
	// point it is served for. It is the hysteresis of every edge.
	Slack float64
}

// maxCell keeps cell numbers exact as floats, and their differences within an int64.
const maxCell = 1 << 52

// CellOf returns the cell that holds a point.
func (g Grid) CellOf(p geom.Vec2) Cell {
	at := func(v float64) int64 { return int64(min(max(math.Floor(v/g.Size), -maxCell), maxCell)) }
	return Cell{at(p.X), at(p.Y)}
}

// Center returns the middle of a cell.
func (g Grid) Center(c Cell) geom.Vec2 {
	return geom.Vec2{X: (float64(c.X) + 0.5) * g.Size, Y: (float64(c.Y) + 0.5) * g.Size}
}

// Distance returns how near an entity of the cell can be to a view that is served for an area.
func (g Grid) Distance(c Cell, a lod.Area) float64 {
	half := g.Size/2 + g.Slack
	a.Half = a.Half.Add(geom.Vec2{X: half, Y: half})
	return max(0, a.Beyond(g.Center(c))-g.Slack)
}

// Margin returns how far beyond a view's radius an entity can be and still be in it.
func (g Grid) Margin() float64 { return math.Sqrt2*(g.Size+2*g.Slack) + 2*g.Slack }

// Near appends the pages whose Distance from an area is 0, in no particular order.
func (s *Store) Near(pages []*Page, a lod.Area) []*Page {
	// Distance has the last word, so the box errs on the large side.
	extra := a.Radius + 2*s.Grid.Slack + s.Grid.Size/1024
	reach := a.Half.Add(geom.Vec2{X: extra, Y: extra})
	cells := (2*reach.X/s.Grid.Size + 2) * (2*reach.Y/s.Grid.Size + 2)
	if cells > float64(len(s.Pages)) {
		return s.nearByScan(pages, a)
	}
	low := s.Grid.CellOf(a.Center.Sub(reach))
	high := s.Grid.CellOf(a.Center.Add(reach))
	for y := low.Y; y <= high.Y; y++ {
		pages = s.nearInRow(pages, a, Cell{low.X, y}, Cell{high.X, y})
	}
	return pages
}

// nearByScan is Near for an area with more cells than the store has pages.
func (s *Store) nearByScan(pages []*Page, a lod.Area) []*Page {
	for _, p := range s.Pages {
		if !p.Retired && p.Class != Global && s.Grid.Distance(p.Cell, a) == 0 {
			pages = append(pages, p)
		}
	}
	return pages
}

// nearInRow is Near for the cells of one row, from first to last.
func (s *Store) nearInRow(pages []*Page, a lod.Area, first, last Cell) []*Page {
	// An area is convex, so only the ends of a row need a look.
	for first.X <= last.X && s.Grid.Distance(first, a) > 0 {
		first.X++
	}
	for last.X > first.X && s.Grid.Distance(last, a) > 0 {
		last.X--
	}
	for c := first; c.X <= last.X; c.X++ {
		s.PrefetchCell(c)
	}
	for c := first; c.X <= last.X; c.X++ {
		for p := *s.bucket(c); p != nil; p = p.next {
			if p.Cell == c {
				pages = appendRing(pages, p)
			}
		}
	}
	return pages
}

// PrefetchCell asks for the page that is most likely a cell's.
func (s *Store) PrefetchCell(c Cell) { (*s.bucket(c)).Prefetch() }

// GlobalPages appends the pages that are in every view.
func (s *Store) GlobalPages(pages []*Page) []*Page {
	if s.global == nil {
		return pages
	}
	return appendRing(pages, s.global)
}
