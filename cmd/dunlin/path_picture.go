package main

import (
	"bytes"
	"fmt"
	"image/color"
	"image/png"
	"math"
	"os"
	"path/filepath"

	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/nav"
)

const (
	pictureSide   = 1200 // pixels, for the longer side of the level
	maxDrawnPaths = 200
)

var (
	paperInk   = color.NRGBA{255, 255, 255, 255}
	textInk    = color.NRGBA{55, 65, 81, 255}
	wallInk    = color.NRGBA{62, 72, 90, 255}
	paddingInk = color.NRGBA{176, 185, 199, 255}
	groundInk  = color.NRGBA{247, 245, 238, 255}
	edgeInk    = color.NRGBA{120, 135, 160, 110}
	startInk   = color.NRGBA{0, 158, 115, 255}
	goalInk    = color.NRGBA{204, 41, 66, 255}
	pathInks   = map[nav.Status]color.NRGBA{nav.OK: {20, 110, 235, 255}, nav.Partial: {240, 140, 0, 255}}
)

// scene is what --png shows.
type scene struct {
	name  string
	level *nav.Level
	// ground is the mesh for radius 0.
	ground, mesh *nav.Mesh
	queries      []query
}

// frame places a box of the level on the canvas.
type frame struct {
	lo, hi geom.Vec2
	scale  float64
	// yUp is for meshes, which are seen from above. The rows of a grid count down.
	yUp bool
}

var frameCorner = geom.Vec2{X: 84, Y: 70}

func (f frame) pixel(p geom.Vec2) geom.Vec2 {
	d := p.Sub(f.lo)
	if f.yUp {
		d.Y = f.hi.Y - p.Y
	}
	return frameCorner.Add(d.Scale(f.scale))
}

// clamp keeps a point that is far outside the level from being drawn far outside the picture.
func (f frame) clamp(p geom.Vec2) geom.Vec2 {
	pad := 14 / f.scale
	return geom.Vec2{X: min(max(p.X, f.lo.X-pad), f.hi.X+pad), Y: min(max(p.Y, f.lo.Y-pad), f.hi.Y+pad)}
}

func (s *scene) frame() frame {
	points := s.level.Outline
	if g := s.level.Grid; g != nil {
		points = nav.Polygon{{}, {X: float64(g.Width), Y: float64(g.Height)}}
	} else if s.level.Floor != nil {
		for _, v := range s.level.Floor.Vertices {
			points = append(points, v.XY())
		}
	}
	f := frame{lo: points[0], hi: points[0], yUp: s.level.Floor != nil}
	for _, p := range points {
		f.lo, f.hi = geom.Vec2{X: min(f.lo.X, p.X), Y: min(f.lo.Y, p.Y)}, geom.Vec2{X: max(f.hi.X, p.X), Y: max(f.hi.Y, p.Y)}
	}
	f.scale = pictureSide / max(f.hi.X-f.lo.X, f.hi.Y-f.lo.Y)
	return f
}

func (s *scene) save(path string) error {
	f := s.frame()
	size := f.hi.Sub(f.lo).Scale(f.scale)
	end := frameCorner.Add(size)
	c, err := newCanvas(max(int(end.X)+40, 900), int(end.Y)+60, paperInk)
	if err != nil {
		return err
	}
	c.polygon(frameCorner, geom.Vec2{X: end.X, Y: frameCorner.Y}, end, geom.Vec2{X: frameCorner.X, Y: end.Y})
	c.paint(wallInk)
	if s.mesh.Radius() > 0 {
		fillMesh(c, f, s.ground, paddingInk)
	}
	polygons := fillMesh(c, f, s.mesh, groundInk)
	s.drawEdges(c, f)
	drawAxes(c, f)
	caption := fmt.Sprintf("%s  ·  radius %g  ·  %d polygons", filepath.Base(s.name), s.mesh.Radius(), polygons)
	c.text(caption+s.drawPaths(c, f), geom.Vec2{X: frameCorner.X, Y: 22}, 0, textInk)
	s.drawLegend(c, geom.Vec2{X: frameCorner.X + 7, Y: end.Y + 34})

	var file bytes.Buffer
	if err := png.Encode(&file, c.RGBA); err != nil {
		return err
	}
	return os.WriteFile(path, file.Bytes(), 0o666)
}

func fillMesh(c *canvas, f frame, mesh *nav.Mesh, ink color.Color) (polygons int) {
	for polygon := range mesh.Polygons() {
		for i, p := range polygon {
			polygon[i] = f.pixel(p)
		}
		c.polygon(polygon...)
		polygons++
	}
	c.paint(ink)
	return polygons
}

func (s *scene) drawEdges(c *canvas, f frame) {
	outline := func(polygon nav.Polygon, width float64) {
		for i, a := range polygon {
			c.line(f.pixel(a), f.pixel(polygon[(i+1)%len(polygon)]), width)
		}
	}
	for polygon := range s.mesh.Polygons() {
		outline(polygon, 0.45) // most edges are drawn from both sides
	}
	c.paint(edgeInk)
	for _, o := range s.level.Obstacles {
		if len(o) == 2 && f.clamp(o[0]) == o[0] && f.clamp(o[1]) == o[1] {
			outline(o, 2) // a fence has no area that would show
		}
	}
	c.paint(wallInk)
}

// drawAxes labels round coordinates, from which to read off --from and --to.
func drawAxes(c *canvas, f frame) {
	least := 90 / f.scale
	step := math.Pow(10, math.Floor(math.Log10(least)))
	for _, factor := range [...]float64{2, 2.5, 2} {
		if step < least {
			step *= factor
		}
	}
	for i := range pictureSide/90 + 1 {
		v := geom.Vec2{X: (math.Ceil(f.lo.X/step) + float64(i)) * step, Y: (math.Ceil(f.lo.Y/step) + float64(i)) * step}
		at := f.pixel(v)
		if v.X <= f.hi.X {
			c.line(geom.Vec2{X: at.X, Y: frameCorner.Y - 6}, geom.Vec2{X: at.X, Y: frameCorner.Y}, 1)
			c.text(coordinate(v.X), geom.Vec2{X: at.X, Y: frameCorner.Y - 17}, 0.5, textInk)
		}
		if v.Y <= f.hi.Y {
			c.line(geom.Vec2{X: frameCorner.X - 6, Y: at.Y}, geom.Vec2{X: frameCorner.X, Y: at.Y}, 1)
			c.text(coordinate(v.Y), geom.Vec2{X: frameCorner.X - 10, Y: at.Y}, 1, textInk)
		}
	}
	c.paint(textInk)
}

// drawPaths draws the queries, or an even sample of them, and returns what to add to the caption.
func (s *scene) drawPaths(c *canvas, f frame) string {
	n := min(len(s.queries), maxDrawnPaths)
	queries, paths := make([]query, n), make([]nav.Path, n)
	for i := range n {
		queries[i] = s.queries[i*len(s.queries)/n]
		paths[i] = s.mesh.Path(queries[i].from, queries[i].to)
	}
	width, dot := 3.5, 7.0
	if n > 10 {
		width, dot = 1.3, 3
	}
	for _, status := range [...]nav.Status{nav.OK, nav.Partial} {
		for _, path := range paths {
			for i := 1; i < len(path.Points) && path.Status == status; i++ {
				c.line(f.pixel(path.Points[i-1]), f.pixel(path.Points[i]), width)
				c.disc(f.pixel(path.Points[i]), width)
			}
		}
		c.paint(pathInks[status])
	}
	mark := func(ink color.Color, radius float64, end func(query) geom.Vec2) {
		for _, q := range queries {
			c.disc(f.pixel(f.clamp(end(q))), radius)
		}
		c.paint(ink)
	}
	from, to := func(q query) geom.Vec2 { return q.from }, func(q query) geom.Vec2 { return q.to }
	mark(paperInk, 1.3*dot, to)
	mark(goalInk, dot, to)
	mark(paperInk, 0.4*dot, to) // a ring, for those who cannot tell the colours apart
	mark(paperInk, 1.3*dot, from)
	mark(startInk, dot, from)

	switch {
	case n == 0:
		return ""
	case n == 1:
		return fmt.Sprintf("  ·  %s, length %.6g", paths[0].Status, paths[0].Length)
	case n < len(s.queries):
		return fmt.Sprintf("  ·  %d of %d queries", n, len(s.queries))
	}
	return fmt.Sprintf("  ·  %d queries", n)
}

func (s *scene) drawLegend(c *canvas, at geom.Vec2) {
	entry := func(name string, ink color.Color, shape func()) {
		shape()
		c.paint(ink)
		at.X += c.text(name, at.Add(geom.Vec2{X: 15}), 0, textInk) + 46
	}
	bar := func(width float64) func() {
		return func() { c.line(at.Sub(geom.Vec2{X: 7}), at.Add(geom.Vec2{X: 7}), width) }
	}
	entry("blocked", wallInk, bar(14))
	if s.mesh.Radius() > 0 {
		entry("within the radius of a wall", paddingInk, bar(14))
	}
	if len(s.queries) == 0 {
		return
	}
	entry("path", pathInks[nav.OK], bar(3.5))
	entry("partial path", pathInks[nav.Partial], bar(3.5))
	entry("start", startInk, func() { c.disc(at, 7) })
	centre := at
	entry("goal", goalInk, func() { c.disc(at, 7) })
	c.disc(centre, 2.8)
	c.paint(paperInk)
}
