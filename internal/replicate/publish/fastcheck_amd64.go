//go:build !purego

package publish

import (
	"slices"
	"unsafe"

	"golang.org/x/sys/cpu"

	"github.com/dunlin-net/dunlin/internal/protocol/wire"
	"github.com/dunlin-net/dunlin/motion"
)

// filterVectorised does the work of filter for the first rows, in a quarter of the instructions.
func (c *fastCheck) filterVectorised(
	toCheck []int32, from, to int, rs []replica, ds []drift, positions []motion.Position, headings []motion.Heading,
) (rows []int32, done int) {
	// A position is loaded with the number after it, so the last is left out.
	done = min(to, len(rs)-1)
	if done <= from || !cpu.X86.HasAVX2 {
		return toCheck, from
	}
	toCheck = slices.Grow(toCheck, done-from)
	out := &toCheck[:cap(toCheck)][len(toCheck)]
	ds, positions = ds[:len(rs)], positions[:len(rs)] // The assembly checks no bounds.
	n := fastCheckAVX2(c, out, &rs[from], &ds[from], &positions[from], unsafe.SliceData(headings), from, done, wire.AnglesPerRadian)
	return toCheck[:len(toCheck)+n], done
}

//go:noescape
func fastCheckAVX2(
	how *fastCheck, toCheck *int32, rs *replica, ds *drift,
	positions *motion.Position, headings *motion.Heading, from, to int, angles float64,
) int
