package bitio

import "math/bits"

// riceZeros is the most that a Rice code begins with. So many say that the rest of the value follows as a Uint.
const riceZeros = 9

// RiceCode returns the bits of v in the Rice code of order k, and their number. v is below 2^31, and k at most 31.
//
// It takes k+1 bits, and one more for each 2^k in v, which suits the gaps between things that are spread at random.
func RiceCode(v uint32, k int) (code uint64, n int) {
	if zeros := int(v >> (k & 31)); zeros < riceZeros {
		return (uint64(v)&(1<<(k&31)-1)<<1 | 1) << (zeros & 63), zeros + 1 + k
	}
	return escapedRiceCode(v, k)
}

// escapeOrder is added to the order for the rest of a large value. It keeps the whole code within 64 bits.
const escapeOrder = 8

func escapedRiceCode(v uint32, k int) (code uint64, n int) {
	code, n = UintCode(v-riceZeros<<k, min(k+escapeOrder, 31))
	return code << riceZeros, n + riceZeros
}

// Rice reads what RiceCode gave with the same order.
func (r *Reader) Rice(k int) uint64 {
	word := load(r.buf, r.pos)
	zeros := bits.TrailingZeros64(word)
	if zeros >= riceZeros {
		r.Skip(riceZeros)
		return min(r.Uint(min(k+escapeOrder, 31)), 1<<62) + riceZeros<<k
	}
	if !r.has(zeros + 1 + k) {
		return 0
	}
	r.pos += zeros + 1 + k
	return uint64(zeros)<<k | word>>(zeros+1)&mask(k)
}
