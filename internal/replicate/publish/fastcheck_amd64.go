//go:build !purego

package publish

import (
	"slices"
	"unsafe"

	"golang.org/x/sys/cpu"

	"github.com/dunlin-net/dunlin/internal/protocol/wire"
	"github.com/dunlin-net/dunlin/motion"
)

// filterVectorised does the work of over for the first rows, in a quarter of the instructions.
func (g *fastCheck) filterVectorised(toCheck []int32, rs []replica, positions []motion.Position, headings []motion.Heading) (rows []int32, done int) {
	// A position is loaded with the number after it, so the last is left out.
	if done = len(rs) - 1; done <= 0 || !cpu.X86.HasAVX2 {
		return toCheck, 0
	}
	toCheck = slices.Grow(toCheck, done)
	n := fastCheckAVX2(g, &toCheck[:cap(toCheck)][len(toCheck)], &rs[0], &positions[:len(rs)][0], unsafe.SliceData(headings), done, wire.AnglesPerRadian)
	return toCheck[:len(toCheck)+n], done
}

//go:noescape
func fastCheckAVX2(how *fastCheck, toCheck *int32, rs *replica, positions *motion.Position, headings *motion.Heading, rows int, angles float64) int
