package nav

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/dunlin-net/dunlin/geom"
)

// Terraces is a level that is drawn as text, with cliffs, ramps and bridges. It is a plain value.
type Terraces struct {
	// Rows have a character for each cell, as seen from above. The last row begins at the origin, and Y counts upwards.
	Rows []string
	// Legend says what each character stands for. A space is no ground at all, unless it is listed.
	Legend map[rune]Cell
	// CellSize is the side of a cell. Zero means 1.
	CellSize float64
}

// Cell is a square of Terraces. Between two whose heights differ by more than 0.5 there is a cliff.
type Cell struct {
	Height float64
	// Kind is its kind of ground. Empty means DefaultKind.
	Kind string
	// Ramp makes it part of a slope, which ignores Height. A row or a column of such cells leads from the cell at its one end to that at its other.
	Ramp bool
	// Bridge, if any, is a second storey above it.
	Bridge *Cell
}

// maxTerraceCells is what the limit on a level's corners allows.
const maxTerraceCells = 1 << 19

// Level returns a Floor with a face for each cell, and one for each bridge. An error names the row and the column, from 1.
func (t Terraces) Level() (*Level, error) {
	cells, err := t.cells()
	if err != nil {
		return nil, fmt.Errorf("nav: %w", err)
	}
	level := &Level{Floor: new(Floor)}
	for y, row := range cells {
		for x, cell := range row {
			if cell == nil {
				continue
			}
			heights := [4]float64{cell.Height, cell.Height, cell.Height, cell.Height}
			if cell.Ramp {
				if heights, err = cells.slope(x, y); err != nil {
					return nil, fmt.Errorf("nav: the ramp in row %d, column %d %w", len(cells)-y, x+1, err)
				}
			}
			t.addFace(level, x, y, heights, cell.Kind)
			if b := cell.Bridge; b != nil {
				t.addFace(level, x, y, [4]float64{b.Height, b.Height, b.Height, b.Height}, b.Kind)
			}
		}
	}
	if len(level.Kinds) > math.MaxUint8 {
		return nil, fmt.Errorf("nav: the terraces have %d kinds of ground, but the limit is %d", len(level.Kinds), math.MaxUint8)
	}
	return level, nil
}

// cellGrid has the cells by Y and then X, with nil where there is no ground.
type cellGrid [][]*Cell

func (t Terraces) cells() (cellGrid, error) {
	if !(t.CellSize >= 0 && t.CellSize < math.Inf(1)) {
		return nil, fmt.Errorf("the cell size is %g, but must be finite and not negative", t.CellSize)
	}
	legend := map[rune]*Cell{' ': nil}
	for letter, cell := range t.Legend {
		legend[letter] = &cell
	}
	grid, count := make(cellGrid, len(t.Rows)), 0
	for i, text := range t.Rows {
		var row []*Cell
		for _, letter := range text {
			cell, known := legend[letter]
			if !known {
				return nil, fmt.Errorf("the legend lacks the %q in row %d, column %d", letter, i+1, len(row)+1)
			}
			if count++; count > maxTerraceCells {
				return nil, fmt.Errorf("the terraces have over %d cells", maxTerraceCells)
			}
			row = append(row, cell)
		}
		if i > 0 && len(row) != len(grid[len(grid)-1]) {
			return nil, fmt.Errorf("row %d has %d cells, but the first has %d", i+1, len(row), len(grid[len(grid)-1]))
		}
		grid[len(grid)-1-i] = row
	}
	return grid, nil
}

// cellCorners go anticlockwise.
var cellCorners = [4][2]int{{0, 0}, {1, 0}, {1, 1}, {0, 1}}

func (t Terraces) addFace(level *Level, x, y int, heights [4]float64, kind string) {
	floor, size := level.Floor, t.CellSize
	if size == 0 {
		size = 1
	}
	face := make([]int, len(cellCorners))
	for i, c := range cellCorners {
		face[i] = len(floor.Vertices)
		floor.Vertices = append(floor.Vertices, geom.Vec3{X: float64(x+c[0]) * size, Y: float64(y+c[1]) * size, Z: heights[i]})
	}
	if kind != "" && kind != DefaultKind && !slices.Contains(level.Kinds, kind) {
		level.Kinds = append(level.Kinds, kind)
	}
	floor.Faces = append(floor.Faces, face)
	floor.Kinds = append(floor.Kinds, uint8(1+slices.Index(level.Kinds, kind)))
}

// maxRamp is the most cells that a ramp may have each way.
const maxRamp = 64

// slope returns the heights at the corners of a cell of a ramp.
func (g cellGrid) slope(x, y int) (heights [4]float64, err error) {
	slopes := 0
	for axis, step := range [2][2]int{{1, 0}, {0, 1}} {
		low, behind, hasLow := g.rampEnd(x, y, -step[0], -step[1])
		high, ahead, hasHigh := g.rampEnd(x, y, step[0], step[1])
		if behind+ahead >= maxRamp {
			return heights, fmt.Errorf("is over %d cells long or wide", maxRamp)
		}
		if !hasLow || !hasHigh || low == high {
			continue
		}
		slopes++
		for i, c := range cellCorners {
			heights[i] = low + (high-low)*float64(behind+c[axis])/float64(behind+1+ahead)
		}
	}
	switch slopes {
	case 0:
		return heights, errors.New("does not lead from one height to another")
	case 2:
		return heights, errors.New("could slope along its row or along its column: give it one height on both of its sides")
	}
	return heights, nil
}

// rampEnd returns the height of the first cell in a direction that is no ramp, and how many lie between.
func (g cellGrid) rampEnd(x, y, dx, dy int) (height float64, between int, found bool) {
	for ; between < maxRamp; between++ {
		x, y = x+dx, y+dy
		switch {
		case y < 0 || y >= len(g) || x < 0 || x >= len(g[y]) || g[y][x] == nil:
			return 0, between, false
		case g[y][x].Bridge != nil:
			return g[y][x].Bridge.Height, between, true
		case !g[y][x].Ramp:
			return g[y][x].Height, between, true
		}
	}
	return 0, between, false
}
