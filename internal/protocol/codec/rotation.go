package codec

import (
	"errors"
	"fmt"
	"math"
	"unsafe"

	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/internal/protocol/bitio"
)

// Bits per angle, and per part of a quaternion.
const (
	minTurnBits     = 2 // the fewest that hold the right angles
	defaultTurnBits = 12
	maxTurnBits     = 20 // a float32 still tells the angles apart, and a quaternion fits in one word
)

// turnBits returns the fewest bits for which spacing, in radians, is at most step.
func turnBits(step float64, spacing func(bits int) float64) (int, error) {
	for bits := minTurnBits; bits <= maxTurnBits; bits++ {
		if spacing(bits) <= step {
			return bits, nil
		}
	}
	return 0, fmt.Errorf("step must be at least %.2g radians", spacing(maxTurnBits))
}

func angleSpacing(bits int) float64 { return 2 * math.Pi / float64(int(1)<<bits) }

func quatSpacing(bits int) float64 { return 2 / float64(quatUnit(bits)) }

func (n *node) checkTurnBits() error {
	if n.Bits < minTurnBits || n.Bits > maxTurnBits {
		return fmt.Errorf("%s has %d bits, outside %d to %d", n.Type, n.Bits, minTurnBits, maxTurnBits)
	}
	return nil
}

func (n *node) prepareAngle() error {
	n.scalar(opAngle, n.Bits)
	return n.checkTurnBits()
}

func (n *node) angleCode(v float64) (code uint64, clamped bool) {
	if !finite(v) {
		return 0, true
	}
	return uint64(int64(math.Round(geom.WrapAngle(v)/angleSpacing(n.Bits)))) & (1<<n.Bits - 1), false
}

// angleValue returns an angle in (−π, π].
func (n *node) angleValue(code uint64) float64 {
	steps := int64(code)
	if steps > 1<<(n.Bits-1) {
		steps -= 1 << n.Bits
	}
	return float64(steps) * angleSpacing(n.Bits)
}

// A quaternion is sent as the place of its largest part and the ratios of the other three to it.
// Ratios, unlike the parts themselves, are 0 or ±1 for every right-angle rotation, so those
// are exact; and any three of them make a rotation.

func (n *node) prepareQuat() error {
	n.scalar(opQuat, 2+3*n.Bits)
	return n.checkTurnBits()
}

// quatUnit returns the integer that stands for a ratio of one.
func quatUnit(bits int) int64 { return 1<<(bits-1) - 1 }

func (n *node) quatCode(p unsafe.Pointer) (code uint64, clamped bool) {
	q, unit := (*geom.Quat)(p), quatUnit(n.Bits)
	parts := [4]int64{3: unit}
	largest := max(math.Abs(q.X), math.Abs(q.Y), math.Abs(q.Z), math.Abs(q.W))
	if clamped = !finite(largest); !clamped && largest > 0 {
		for i, v := range [4]float64{q.X, q.Y, q.Z, q.W} {
			parts[i] = int64(math.Round(v / largest * float64(unit)))
		}
	}
	return n.packQuat(parts), clamped
}

// packQuat leaves out the last part that is ±unit. Choosing it after rounding is what
// makes a decoded rotation encode the same again.
func (n *node) packQuat(parts [4]int64) uint64 {
	unit, out := quatUnit(n.Bits), 3
	for parts[out] != unit && parts[out] != -unit {
		out--
	}
	code, at := uint64(out), 2
	for i, v := range parts {
		if i == out {
			continue
		}
		if parts[out] < 0 {
			v = -v
		}
		code |= uint64(v+unit) << at
		at += n.Bits
	}
	return code
}

func (n *node) quatParts(code uint64) (parts [4]int64) {
	unit, out := quatUnit(n.Bits), int(code&3)
	code >>= 2
	for i := range parts {
		if parts[i] = unit; i != out {
			parts[i] = int64(code&(1<<n.Bits-1)) - unit
			code >>= n.Bits
		}
	}
	return parts
}

// quatValue scales parts to length one, with W not negative.
func quatValue(parts [4]int64) geom.Quat {
	var sum int64
	for _, v := range parts {
		sum += v * v
	}
	var q [4]float64
	for i, v := range parts {
		q[i] = math.Sqrt(float64(v*v) / float64(sum))
		if v != 0 && (v < 0) != (parts[3] < 0) {
			q[i] = -q[i]
		}
	}
	return geom.Quat{X: q[0], Y: q[1], Z: q[2], W: q[3]}
}

var errBadQuat = errors.New("value is not a valid rotation")

func (n *node) decodeQuat(r *bitio.Reader, p unsafe.Pointer) {
	code := r.Bits(n.maxBits)
	parts := n.quatParts(code)
	if max(parts[0], parts[1], parts[2], parts[3]) > quatUnit(n.Bits) || n.packQuat(parts) != code {
		r.Fail(errBadQuat)
		return
	}
	*(*geom.Quat)(p) = quatValue(parts)
}

func (n *node) checkQuat(p unsafe.Pointer) string {
	if _, clamped := n.quatCode(p); clamped {
		return fmt.Sprintf(" is %v, not a finite rotation", *(*geom.Quat)(p))
	}
	return ""
}
