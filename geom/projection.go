package geom

import "math"

// LonLat is a place on the Earth as GPS gives it: in degrees east and north, on WGS 84.
type LonLat struct{ Lon, Lat float64 }

// Projection maps places to metres east (X) and north (Y) of an origin, and back. Among places within
// 800 km of the origin, every distance is true to 0.5%, also at a pole and across the date line.
//
// It is the azimuthal equidistant projection, scaled to the Earth's curvature at the origin.
type Projection struct{ Origin LonLat }

// The ellipsoid of WGS 84.
const (
	equatorRadius       = 6378137
	flattening          = 1 / 298.257223563
	eccentricitySquared = flattening * (2 - flattening)
)

const radiansPerDegree = math.Pi / 180

// Project returns where a place lies on the plane. Its longitude may also count from 0 to 360.
func (p Projection) Project(place LonLat) Vec2 {
	sinOrigin, cosOrigin := math.Sincos(p.Origin.Lat * radiansPerDegree)
	sinLat, cosLat := math.Sincos(place.Lat * radiansPerDegree)
	sinLon, cosLon := math.Sincos((place.Lon - p.Origin.Lon) * radiansPerDegree)

	// This is the place's vertical, in the origin's axes.
	east := cosLat * sinLon
	north := cosOrigin*sinLat - sinOrigin*cosLat*cosLon
	up := sinOrigin*sinLat + cosOrigin*cosLat*cosLon

	arc := math.Atan2(math.Hypot(east, north), up)
	way := Direction(math.Atan2(north, east))
	radii := p.radii()
	return Vec2{arc * way.X * radii.X, arc * way.Y * radii.Y}
}

// Unproject returns the place at a point of the plane, with a longitude from −180 to 180.
func (p Projection) Unproject(point Vec2) LonLat {
	radii := p.radii()
	arc := Vec2{point.X / radii.X, point.Y / radii.Y}
	level, up := math.Sincos(arc.Len())
	way := arc.Unit()
	east := level * way.X
	north := level * way.Y

	// These are the vertical's parts along the Earth's axis, and away from it at the origin's longitude.
	sinOrigin, cosOrigin := math.Sincos(p.Origin.Lat * radiansPerDegree)
	along := up*sinOrigin + north*cosOrigin
	away := up*cosOrigin - north*sinOrigin

	return LonLat{
		Lon: math.Remainder(p.Origin.Lon+math.Atan2(east, away)/radiansPerDegree, 360),
		Lat: math.Atan2(along, math.Hypot(east, away)) / radiansPerDegree,
	}
}

// Distortion returns the most by which a distance can be wrong, as a share of it, among points that
// are within so many metres of the origin. It grows without bound towards the far side of the Earth.
func (p Projection) Distortion(reach float64) float64 {
	arc := reach / p.radii().Y
	switch {
	case arc <= 0:
		return 0
	case arc >= math.Pi:
		return math.Inf(1)
	}
	// A circle round the origin is drawn too long, and the Earth's curvature changes on the way there.
	stretch := arc / math.Sin(arc)
	curvature := 1 + 2*eccentricitySquared*min(arc, 1)
	return stretch*curvature - 1
}

// radii returns the radii of the Earth's curvature at the origin, to the east and to the north.
func (p Projection) radii() Vec2 {
	sin := math.Sin(p.Origin.Lat * radiansPerDegree)
	w := 1 - eccentricitySquared*sin*sin
	east := equatorRadius / math.Sqrt(w)
	return Vec2{east, east * (1 - eccentricitySquared) / w}
}
