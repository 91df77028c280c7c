//go:build !purego

package publish

import (
	"slices"
	"unsafe"

	"golang.org/x/sys/cpu"

	"github.com/dunlin-net/dunlin/internal/protocol/wire"
	"github.com/dunlin-net/dunlin/motion"
)

// quickly does the work of over for the first rows, in a quarter of the instructions.
func (g *glance) quickly(unsure []int32, rs []replica, positions []motion.Position, headings []motion.Heading) (rows []int32, done int) {
	// A position is loaded with the number after it, so the last is left out.
	if done = len(rs) - 1; done <= 0 || !cpu.X86.HasAVX2 {
		return unsure, 0
	}
	unsure = slices.Grow(unsure, done)
	n := glanceAVX2(g, &unsure[:cap(unsure)][len(unsure)], &rs[0], &positions[:len(rs)][0], unsafe.SliceData(headings), done, wire.AnglesPerRadian)
	return unsure[:len(unsure)+n], done
}

//go:noescape
func glanceAVX2(how *glance, unsure *int32, rs *replica, positions *motion.Position, headings *motion.Heading, rows int, angles float64) int
