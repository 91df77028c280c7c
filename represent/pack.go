package represent

import (
	"fmt"
	"math"
	"slices"

	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/motion"
)

// Batch holds the instances that draw the same meshes in this frame. A description has one
// batch for each range of significance in which its set of meshes is the same, so most have one.
// A batch is for reading, and its buffers are valid until the next frame.
type Batch struct {
	Handle  Handle
	Meshes  []Mesh
	Skinned bool

	// Entities holds the entity of each instance, for picking. Their order changes from frame to frame.
	Entities []ecs.Entity
	// Current and Previous hold a 4 × 4 matrix for each instance, column by column, for this
	// frame and the last. Both are relative to this frame's origin. They are the same for an
	// entity that was not shown in the last frame, and being shown by an actor counts as shown.
	// A matrix is 16 floats. It scales, rotates, turns to the heading and then moves.
	Current, Previous []float32
	// Data holds Stride floats for each instance. A skinned one begins with its clip, its phase
	// in seconds and its drawn speed. Then come Description.Floats from the entity's Data.
	// The phase counts from motion.Animation.Start, and wraps at the clip's length in Description.Loops.
	Data   []float32
	Stride int
	// Unchanged is how many instances, at the front, are just as in the last frame, and so need
	// no new upload. Stationary instances come first.
	Unchanged int

	loops []float64
	// count is how many instances have been written, and stationary how many of the first of them are so.
	count, stationary int
}

// Batches returns all batches, empty ones too. Describe adds to their end; none moves or goes.
func (s *Scene) Batches() []*Batch { return slices.Clip(s.batches) }

// Origin returns the point that the matrices are relative to.
func (s *Scene) Origin() geom.Vec3 { return s.origin }

// SetOrigin moves the origin, for the next frame. A float32 is exact to a millimetre
// within 16 km, so keep the origin near the viewer, and draw with the camera relative to it.
func (s *Scene) SetOrigin(origin geom.Vec3) error {
	if !finite(origin.X, origin.Y, origin.Z) {
		return fmt.Errorf("represent: the origin %v is not finite", origin)
	}
	if origin != s.origin {
		s.origin = origin
		s.rest.due |= packing
	}
	return nil
}

// extras are the optional columns of a chunk.
type extras struct {
	rotations  []motion.DrawnRotation
	scales     []motion.DrawnScale
	animations []motion.Animation
	data       []Data
}

func (c chunk) extras() extras {
	return extras{
		ecs.Column[motion.DrawnRotation](c.Chunk), ecs.Column[motion.DrawnScale](c.Chunk),
		ecs.Column[motion.Animation](c.Chunk), ecs.Column[Data](c.Chunk),
	}
}

// pack puts stationary entities first, so that while they rest their part of each batch can stay.
func (s *Scene) pack(t ecs.Time) {
	if s.rest.take(packing) {
		for _, b := range s.batches {
			b.count, b.Unchanged = 0, 0
		}
		s.packs.stationary++
		s.each(true, func(c chunk) { s.packChunk(c, s.packs.stationary, t.Now) })
		for _, b := range s.batches {
			if b.stationary = b.count; b.Skinned && b.count > 0 {
				s.rest.due |= packing // its phase moves on
			}
		}
	} else {
		for _, b := range s.batches {
			b.count, b.Unchanged = b.stationary, b.stationary
		}
	}
	s.packs.moving++
	s.each(false, func(c chunk) { s.packChunk(c, s.packs.moving, t.Now) })
	for _, b := range s.batches {
		b.resize(b.count)
	}
}

func (s *Scene) packChunk(c chunk, pack uint64, now float64) {
	band, lender := &c.look.bands[c.level], c.look.lender[c.level]
	if c.drawn == nil || band.Mesh == 0 && band.Actor == "" {
		return
	}
	usual, trails, x := c.look.bands[lender].Mesh, ecs.Column[trail](c.Chunk), c.extras()
	stationary := c.look.style.Stationary
	for i, e := range c.Entities() {
		st, drawn, last := &c.states[i], &c.drawn[i], &trails[i]
		if st.acting {
			last.set(i, drawn, &x, pack)
			continue
		}
		from, handle := lender, usual
		if st.swapped[c.level] != 0 {
			from = c.level
		}
		if st.swapped[from] != 0 {
			handle = st.swapped[from]
		}
		b := s.batchOf(handle, within(from, c.details[i].Significance))
		if b == nil {
			continue
		}
		n := b.add(e)
		current, previous := (*matrix)(b.Current[n*matrixFloats:]), (*matrix)(b.Previous[n*matrixFloats:])
		if last.pack != pack {
			last.set(i, drawn, &x, pack)
		}
		last.write(previous, s.origin)
		last.set(i, drawn, &x, pack)
		last.write(current, s.origin)
		if stationary && *current != *previous {
			s.rest.due |= packing // its previous transform has to catch up
		}
		if b.Stride > 0 {
			x.writeData(i, b, b.Data[n*b.Stride:][:b.Stride], drawn, now)
		}
	}
}

// add returns the number of a new instance.
func (b *Batch) add(e ecs.Entity) int {
	n := b.count
	if n == len(b.Entities) {
		b.resize(n + 64)
	}
	b.Entities[n], b.count = e, n+1
	return n
}

func (b *Batch) resize(n int) {
	b.Entities, b.Data = resized(b.Entities, n), resized(b.Data, n*b.Stride)
	b.Current, b.Previous = resized(b.Current, n*matrixFloats), resized(b.Previous, n*matrixFloats)
}

// resized leaves room to spare, so that a count that wavers soon stops allocating.
func resized[T any](s []T, n int) []T {
	if n > cap(s) {
		s = append(make([]T, 0, n+n/2), s...)
	}
	return s[:n]
}

func (x *extras) writeData(i int, b *Batch, to []float32, drawn *motion.Drawn, now float64) {
	if b.Skinned {
		var a motion.Animation
		if x.animations != nil {
			a = x.animations[i]
		}
		phase := max(now-a.Start, 0)
		if int(a.Clip) < len(b.loops) && b.loops[a.Clip] > 0 {
			length := b.loops[a.Clip]
			phase = max(phase-length*math.Floor(phase/length), 0)
		}
		to[0], to[1], to[2] = float32(a.Clip), float32(phase), float32(drawn.Velocity.Len())
		to = to[skinFloats:]
	}
	if x.data != nil {
		copy(to, x.data[i][:])
	} else {
		clear(to)
	}
}
