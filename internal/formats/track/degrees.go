package track

import (
	"math"
	"slices"
	"strings"

	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/internal/formats/textfile"
)

// AIS says that a ship has no position with these.
const (
	aisNoLongitude = 181
	aisNoLatitude  = 91
)

// signedDegrees turns 1.5°W into -1.5, and leaves other text as it is.
func signedDegrees(cell string, r role) string {
	positive, negative := "E", "W"
	if r == roleY {
		positive, negative = "N", "S"
	}
	if rest, found := strings.CutSuffix(cell, negative); found {
		return "-" + strings.TrimRight(rest, "° ")
	}
	return strings.TrimRight(strings.TrimSuffix(cell, positive), "° ")
}

// checkDegrees returns NaN for a value that stands for no position, and refuses any other that is not on the Earth.
func (t *table) checkDegrees(r role, v float64, cell string, line int) (float64, error) {
	switch size := math.Abs(v); {
	case r == roleY && v == aisNoLatitude, size == 999, size == 9999:
		return math.NaN(), nil
	case r == roleY && size > 90:
		return 0, textfile.ErrorAt(line, "the latitude is %s, beyond ±90 degrees; %s", textfile.Show(cell), t.degreesFix())
	case v < -180 || v > 360:
		return 0, textfile.ErrorAt(line, "the longitude is %s, outside -180 to 360 degrees; %s", textfile.Show(cell), t.degreesFix())
	}
	return v, nil
}

func (t *table) degreesFix() string {
	return "see whether the columns are swapped, or if they are metres, give " + t.flagWithUnit(roleX, "m") + " " + t.flagWithUnit(roleY, "m")
}

// dropPlaceholders removes the rows at 0, 0 and at longitude 181, which receivers write when they have no
// position. Both are also real places, so they stay if the file has other rows near them.
func (t *table) dropPlaceholders() {
	const near = 5 // degrees
	t.dropUnlessNear(
		func(p geom.Vec3) bool { return p.X == 0 && p.Y == 0 },
		func(p geom.Vec3) bool { return math.Hypot(math.Remainder(p.X, 360), p.Y) < near })
	t.dropUnlessNear(
		func(p geom.Vec3) bool { return p.X == aisNoLongitude },
		func(p geom.Vec3) bool { return p.X > aisNoLongitude-near })
}

func (t *table) dropUnlessNear(isPlaceholder, isNear func(geom.Vec3) bool) {
	for s := range t.samples() {
		if !isPlaceholder(s.point) && isNear(s.point) {
			return
		}
	}
	for i := range t.entities {
		e := &t.entities[i]
		before := len(e.samples)
		e.samples = slices.DeleteFunc(e.samples, func(s sample) bool { return isPlaceholder(s.point) })
		t.unplaced += before - len(e.samples)
	}
	t.entities = slices.DeleteFunc(t.entities, func(e entity) bool { return len(e.samples) == 0 })
}

// project turns degrees into metres round the middle of the rows. It also returns how far out the farthest lies.
func (t *table) project() (p geom.Projection, reach float64) {
	p.Origin = t.middle()
	for s := range t.samples() {
		at := p.Project(geom.LonLat{Lon: s.point.X, Lat: s.point.Y})
		s.point.X = at.X
		s.point.Y = at.Y
		reach = max(reach, at.Len())
	}
	return p, reach
}

// middle averages the rows' verticals, which holds across the date line, and which a stray row hardly moves.
func (t *table) middle() geom.LonLat {
	const radians = math.Pi / 180
	var sum geom.Vec3
	for s := range t.samples() {
		sin, cos := math.Sincos(s.point.Y * radians)
		level := geom.Direction(s.point.X * radians).Scale(cos)
		sum = sum.Add(geom.Vec3{X: level.X, Y: level.Y, Z: sin})
	}
	// It is rounded, so that the origin that is printed is the very one that was used.
	rounded := func(angle float64) float64 { return math.Round(angle/radians*1e4)/1e4 + 0 } // adding 0 turns -0 into 0
	return geom.LonLat{
		Lon: rounded(math.Atan2(sum.Y, sum.X)),
		Lat: rounded(math.Atan2(sum.Z, sum.XY().Len())),
	}
}

// resemblesDegrees reports whether what was read as metres lies within the range of degrees, and barely moves.
func resemblesDegrees(r *Recording) bool {
	const fastest = 0.003 // an airliner, in degrees a second
	var way, lives float64
	for _, track := range r.Tracks {
		lives += track.End() - track.Start()
		for i, p := range track.Points[1:] {
			way += p.XY().Dist(track.Points[i].XY())
		}
	}
	inRange := r.Min.X >= -180 && r.Max.X <= 360 && r.Min.Y >= -90 && r.Max.Y <= 90
	return inRange && way > 0 && way < fastest*lives
}
