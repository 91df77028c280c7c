package main

import (
	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/nav"
)

// field is the level. Each character is a square of 4 m by 4 m, so it is 120 m wide and 64 m deep.
var field = nav.Terraces{
	CellSize: 4,
	Legend: map[rune]nav.Cell{
		'.': {},
		'^': {Height: 4},
		'/': {Ramp: true},
	},
	Rows: []string{
		"..............................",
		"..............................",
		"............^^^^^^............",
		"...........^^^^^^^^...........",
		"...........^^^^^^^^...........",
		"...........^^^^^^^^...........",
		"...........^^^^^^^^...........",
		"...........^^^^^^^^...........",
		"...........^^^^^^^^...........",
		"............^^^^^^............",
		".............////.............",
		".............////.............",
		".............////.............",
		"..............................",
		"..............................",
		"..............................",
	},
}

// camps are where the two sides begin.
var camps = [2]geom.Vec3{{X: 10, Y: 36}, {X: 100, Y: 36}}

// must is for errors that only a mistake in this program can cause.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
