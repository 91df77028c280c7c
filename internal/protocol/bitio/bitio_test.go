package bitio

import (
	"bytes"
	"errors"
	"math"
	"math/big"
	"testing"

	"pgregory.net/rapid"
)

// model is the format written the slow way, one bit at a time.
type model []bool

func (m *model) bits(v *big.Int, n int) {
	for i := range n {
		*m = append(*m, v.Bit(i) == 1)
	}
}

func (m *model) uint(v uint64, k int) {
	x := new(big.Int).SetUint64(v)
	x.Add(x, new(big.Int).Lsh(big.NewInt(1), uint(k)))
	m.bits(new(big.Int), x.BitLen()-1-k)
	*m = append(*m, true)
	m.bits(x, x.BitLen()-1)
}

func (m *model) copy(src []byte, from, n int) {
	for i := from; i < from+n; i++ {
		*m = append(*m, src[i/8]>>(i%8)&1 == 1)
	}
}

func (m *model) bytes() []byte {
	out := make([]byte, (len(*m)+7)/8)
	for i, b := range *m {
		if b {
			out[i/8] |= 1 << (i % 8)
		}
	}
	return out
}

func TestWriterMatchesModelAndReadsBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var w Writer
		var m model
		var reads []func(*Reader) bool
		var starts []int
		for range rapid.IntRange(0, 40).Draw(t, "steps") {
			v, k := rapid.Uint64().Draw(t, "v"), rapid.IntRange(0, 63).Draw(t, "k")
			b := rapid.SliceOfN(rapid.Byte(), 0, 40).Draw(t, "b")
			start := w.Len()
			var read func(*Reader) bool
			switch rapid.IntRange(0, 7).Draw(t, "op") {
			case 0:
				n := k + int(v&1)
				w.Bits(v, n)
				m.bits(new(big.Int).SetUint64(v), n)
				read = func(r *Reader) bool { return r.Bits(n) == v<<(64-n)>>(64-n) }
			case 1:
				w.Bool(v&1 == 1)
				m = append(m, v&1 == 1)
				read = func(r *Reader) bool { return r.Bool() == (v&1 == 1) }
			case 2:
				w.Uint(v, k)
				m.uint(v, k)
				read = func(r *Reader) bool { return r.Uint(k) == v && r.Pos()-start == UintLen(v, k) }
			case 3:
				s := int64(v / 2)
				if v&1 == 1 {
					s = -s - 1
				}
				w.Int(s, k)
				m.uint(v, k)
				read = func(r *Reader) bool { return r.Int(k) == s && r.Pos()-start == IntLen(s, k) }
			case 4:
				from := rapid.IntRange(0, len(b)*8).Draw(t, "from")
				n := rapid.IntRange(0, len(b)*8-from).Draw(t, "n")
				w.Copy(b, from, n)
				m.copy(b, from, n)
				read = func(r *Reader) bool { r.Skip(n); return true }
			case 5:
				w.Blob(b)
				m.uint(uint64(len(b)), 3)
				m.copy(b, 0, len(b)*8)
				read = func(r *Reader) bool { return string(r.Blob([]byte("x"), len(b))) == "x"+string(b) }
			case 6:
				w.Copy(b, 0, len(b)*8)
				m.copy(b, 0, len(b)*8)
				if k < len(b) {
					b[k] ^= 1 << (v % 8)
				}
				read = func(r *Reader) bool { return r.Match(b) == (k >= len(b)) }
			case 7:
				if k < len(starts) {
					w.Truncate(starts[k])
					m, reads, starts = m[:starts[k]], reads[:k], starts[:k]
				}
			}
			if read != nil {
				reads, starts = append(reads, read), append(starts, start)
			}
			if w.Len() != len(m) || !bytes.Equal(w.Bytes(), m.bytes()) {
				t.Fatalf("wrote %x (%d bits), want %x (%d bits)", w.Bytes(), w.Len(), m.bytes(), len(m))
			}
		}
		var r Reader
		r.Reset(w.Bytes())
		for i, read := range reads {
			if r.Pos() != starts[i] || !read(&r) || r.Err() != nil {
				t.Fatalf("value %d read back wrong (error: %v)", i, r.Err())
			}
		}
	})
}

func TestUintAtEveryEdge(t *testing.T) {
	var w Writer
	var r Reader
	for k := range 64 {
		for top := range 65 {
			edge := uint64(1)<<top - 1<<k
			for _, v := range []uint64{edge - 1, edge, edge + 1, math.MaxUint64} {
				var m model
				m.uint(v, k)
				w.Reset()
				w.Uint(v, k)
				r.Reset(w.Bytes())
				if got := r.Uint(k); got != v || r.Err() != nil || !bytes.Equal(w.Bytes(), m.bytes()) {
					t.Fatalf("order %d: %d became %x, then %d (error: %v)", k, v, w.Bytes(), got, r.Err())
				}
			}
		}
	}
}

func TestFirstErrorSticks(t *testing.T) {
	var r Reader
	r.Reset([]byte{0xff, 0xff})
	r.Skip(17)
	r.Fail(ErrOverflow)
	r.Explain("header")
	if r.Bits(3) != 0 || r.Bool() || r.Uint(2) != 0 || r.Left() != 0 || r.Blob(nil, 9) != nil {
		t.Error("read something after an error")
	}
	if !errors.Is(r.Err(), ErrShort) || r.Err().Error() != "header: input ends too soon" {
		t.Errorf("error is %v", r.Err())
	}
}

func TestBadInput(t *testing.T) {
	var long, huge Writer
	long.Blob(make([]byte, 11))
	huge.Uint(1<<40, blobOrder)
	for _, c := range []struct {
		in   []byte
		read func(*Reader)
		want string
	}{
		{make([]byte, 3), func(r *Reader) { r.Uint(0) }, ErrShort.Error()},
		{make([]byte, 30), func(r *Reader) { r.Uint(0) }, ErrOverflow.Error()},
		{append(make([]byte, 8), bytes.Repeat([]byte{0xff}, 9)...), func(r *Reader) { r.Uint(0) }, ErrOverflow.Error()},
		{make([]byte, 3), func(r *Reader) { r.Skip(-1) }, ErrShort.Error()},
		{long.Bytes(), func(r *Reader) { r.Blob(nil, 10) }, "11 bytes, above the limit of 10"},
		{huge.Bytes(), func(r *Reader) { r.Blob(nil, math.MaxInt) }, ErrShort.Error()},
	} {
		var r Reader
		r.Reset(c.in)
		c.read(&r)
		if r.Err() == nil || r.Err().Error() != c.want {
			t.Errorf("%x: error is %v, want %s", c.in, r.Err(), c.want)
		}
	}
}

// FuzzReader checks that each value has one encoding: what reads without error is written back the same.
func FuzzReader(f *testing.F) {
	f.Add([]byte("\x01\x80\x17some more bytes"), []byte{0, 1, 2, 3, 255})
	f.Fuzz(func(t *testing.T, in, ops []byte) {
		var r Reader
		var w, want Writer
		r.Reset(in)
		for _, op := range ops {
			switch k := int(op >> 2); op & 3 {
			case 0:
				w.Bits(r.Bits(k+1), k+1)
			case 1:
				w.Uint(r.Uint(k), k)
			case 2:
				w.Int(r.Int(k), k)
			case 3:
				w.Blob(r.Blob(nil, k))
			}
		}
		want.Copy(in, 0, r.Pos())
		if r.Err() == nil && !bytes.Equal(w.Bytes(), want.Bytes()) {
			t.Fatalf("read %x, wrote %x", want.Bytes(), w.Bytes())
		}
	})
}

func BenchmarkWriteUint(b *testing.B) {
	var w Writer
	for i := 0; b.Loop(); i++ {
		if i&1023 == 0 {
			w.Reset()
		}
		w.Uint(uint64(i&1023), 3)
	}
}

func BenchmarkReadUint(b *testing.B) {
	var w Writer
	var r Reader
	for i := range uint64(1024) {
		w.Uint(i, 3)
	}
	for i := 0; b.Loop(); i++ {
		if i&1023 == 0 {
			r.Reset(w.Bytes())
		}
		r.Uint(3)
	}
}

func BenchmarkCopy(b *testing.B) {
	var w Writer
	src := make([]byte, 1024)
	b.SetBytes(1000)
	for b.Loop() {
		w.Reset()
		w.Bits(0, 3)
		w.Copy(src, 5, 8000)
	}
}
