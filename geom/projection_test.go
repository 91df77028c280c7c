package geom

import (
	"math"
	"testing"

	"pgregory.net/rapid"
)

// travel follows a geodesic of WGS 84 from a place, by Vincenty's direct formula. The bearing is in
// degrees, clockwise from north.
func travel(from LonLat, bearing, metres float64) LonLat {
	const a, f = 6378137, 1 / 298.257223563
	const b = a * (1 - f)
	const degree = math.Pi / 180
	sinBearing, cosBearing := math.Sincos(bearing * degree)
	sinU, cosU := math.Sincos(math.Atan((1 - f) * math.Tan(from.Lat*degree)))
	sigma1 := math.Atan2(sinU, cosU*cosBearing)
	sinAlpha := cosU * sinBearing
	cos2Alpha := 1 - sinAlpha*sinAlpha
	u2 := cos2Alpha * (a*a - b*b) / (b * b)
	bigA := 1 + u2/16384*(4096+u2*(-768+u2*(320-175*u2)))
	bigB := u2 / 1024 * (256 + u2*(-128+u2*(74-47*u2)))
	sigma := metres / (b * bigA)
	var sin, cos, middle float64
	for range 10 {
		sin, cos = math.Sincos(sigma)
		middle = math.Cos(2*sigma1 + sigma)
		inner := cos*(2*middle*middle-1) - bigB/6*middle*(4*sin*sin-3)*(4*middle*middle-3)
		sigma = metres/(b*bigA) + bigB*sin*(middle+bigB/4*inner)
	}
	lat := math.Atan2(sinU*cos+cosU*sin*cosBearing, (1-f)*math.Hypot(sinAlpha, sinU*sin-cosU*cos*cosBearing))
	lambda := math.Atan2(sin*sinBearing, cosU*cos-sinU*sin*cosBearing)
	c := f / 16 * cos2Alpha * (4 + f*(4-3*cos2Alpha))
	lon := lambda - (1-c)*f*sinAlpha*(sigma+c*sin*(middle+c*cos*(2*middle*middle-1)))
	return LonLat{math.Remainder(from.Lon+lon/degree, 360), lat / degree}
}

func TestTravelKnowsTheEarth(t *testing.T) {
	// A quarter of the equator, and the meridian from the equator to 45° north.
	east := travel(LonLat{}, 90, 10_018_754.17)
	north := travel(LonLat{}, 0, 4_984_944.38)
	if math.Abs(east.Lon-90) > 1e-6 || math.Abs(north.Lat-45) > 1e-6 {
		t.Errorf("got to %v and %v", east, north)
	}
}

func TestProjectedDistancesAreTrue(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p := Projection{Origin: LonLat{
			Lon: rapid.OneOf(rapid.Float64Range(-180, 180), rapid.Float64Range(179, 180)).Draw(t, "lon"),
			Lat: float64(rapid.IntRange(-900, 900).Draw(t, "lat")) / 10,
		}}
		reach := rapid.SampledFrom([]float64{1e3, 1e5, 4e5, 7.9e5, 3e6, 8e6}).Draw(t, "reach")
		length := reach * rapid.SampledFrom([]float64{0.001, 0.1, 1, 2}).Draw(t, "length")
		for out := 0.0; out < 360; out += 23 {
			from := travel(p.Origin, out, reach)
			for onward := 0.0; onward < 360; onward += 17 {
				a := p.Project(from)
				b := p.Project(travel(from, onward, length))
				wrong := math.Abs(a.Dist(b)/length - 1)
				farthest := max(a.Len(), b.Len())
				if wrong > p.Distortion(farthest) || farthest <= 8e5 && wrong > 0.005 {
					t.Fatalf("%g m from %v is wrong by %g, and the bound is %g", length, from, wrong, p.Distortion(farthest))
				}
			}
		}
	})
}

func TestUnprojectUndoesProject(t *testing.T) {
	place := rapid.Custom(func(t *rapid.T) LonLat {
		return LonLat{rapid.Float64Range(-180, 180).Draw(t, "lon"), rapid.Float64Range(-89.9, 89.9).Draw(t, "lat")}
	})
	rapid.Check(t, func(t *rapid.T) {
		p := Projection{Origin: place.Draw(t, "origin")}
		want := place.Draw(t, "place")
		got := p.Unproject(p.Project(want))
		if !(math.Hypot(math.Remainder(got.Lon-want.Lon, 360), got.Lat-want.Lat) < 1e-8) || math.Abs(got.Lon) > 180 {
			t.Fatalf("%v came back as %v", want, got)
		}
	})
}
