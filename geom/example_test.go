package geom_test

import (
	"fmt"
	"math"

	"github.com/dunlin-net/dunlin/geom"
)

func Example() {
	ship, harbour := geom.XY(10, 10), geom.XY(40, 50)
	way := harbour.Sub(ship)
	fmt.Printf("%g away, on a heading of %.2f\n", ship.Dist(harbour), way.Angle())
	fmt.Printf("after 5 units: %.0f\n", ship.Add(way.Unit().Scale(5)))
	// Output:
	// 50 away, on a heading of 0.93
	// after 5 units: {13 14}
}

func ExampleWrapAngle() {
	const degree = math.Pi / 180
	fmt.Printf("from 350° to 10° is a turn of %.0f°\n", geom.WrapAngle(10*degree-350*degree)/degree)
	// Output: from 350° to 10° is a turn of 20°
}

func ExampleQuat_Rotate() {
	gun := geom.Vec3{X: 2, Z: 1} // on a model that faces +X
	fmt.Printf("%.1f\n", geom.Yaw(math.Pi/3).Rotate(gun))
	// Output: {1.0 1.7 1.0}
}

func ExampleProjection() {
	fiji := geom.Projection{Origin: geom.LonLat{Lon: 179.99, Lat: -16.8}}
	at := fiji.Project(geom.LonLat{Lon: -179.99, Lat: -16.79}) // across the date line
	fmt.Printf("%.0f m east and %.0f m north\n", at.X, at.Y)
	fmt.Printf("%.2f\n", fiji.Unproject(at))
	// Output:
	// 2132 m east and 1107 m north
	// {-179.99 -16.79}
}
