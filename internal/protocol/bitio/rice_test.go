package bitio

import (
	"testing"

	"pgregory.net/rapid"
)

func TestRiceCodesReadBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		k := rapid.IntRange(0, 31).Draw(t, "order")
		values := rapid.SliceOfN(rapid.Uint32Range(0, 1<<31-1), 1, 9).Draw(t, "values")
		var w Writer
		for _, v := range values {
			code, n := RiceCode(v, k)
			if n > 64 || v>>k < riceZeros && n != int(v>>k)+1+k {
				t.Fatalf("%d takes %d bits", v, n)
			}
			w.Bits(code, n)
		}
		var r Reader
		r.Open(w.Span(0))
		for _, want := range values {
			if got := r.Rice(k); got != uint64(want) {
				t.Fatalf("got %d, want %d", got, want)
			}
		}
		if r.Err() != nil || r.Left() != 0 {
			t.Fatalf("%d bits are left, with the error %v", r.Left(), r.Err())
		}
	})
}

func FuzzRice(f *testing.F) {
	f.Add([]byte{0, 0x12, 0xff, 3}, uint8(2))
	f.Fuzz(func(t *testing.T, data []byte, order uint8) {
		var r Reader
		r.Reset(data)
		k := int(order % 32)
		v := r.Rice(k)
		if r.Err() != nil || v >= 1<<31 {
			return
		}
		var w Writer
		if w.Bits(RiceCode(uint32(v), k)); !w.Span(0).Equal(r.Span(0)) {
			t.Fatalf("%d was read from other bits than its code", v)
		}
	})
}
