package codec

import (
	"encoding/json"
	"math"
	"math/big"
	"reflect"
	"strconv"
	"testing"
	"unsafe"

	"pgregory.net/rapid"

	"github.com/dunlin-net/dunlin/geom"
)

// described and manualDecoder follow docs/reference/wire-values.md step by step, and share no code with the codec.
// They show that a description is all that another language needs.
type described struct {
	Name, Type, Min, Max, Step, Scale string
	Bits, Len                         int
	Names                             []string
	Of                                *described
	Fields                            []described
}

type manualDecoder struct {
	in  []byte
	pos int
}

func (d *manualDecoder) bits(n int) *big.Int {
	v := new(big.Int)
	for i := range n {
		v.SetBit(v, i, uint(d.in[d.pos/8]>>(d.pos%8)&1))
		d.pos++
	}
	return v
}

func (d *manualDecoder) uint(k int) *big.Int {
	z := 0
	for d.bits(1).Sign() == 0 {
		z++
	}
	v := d.bits(z + k)
	return v.Sub(v.SetBit(v, z+k, 1), big.NewInt(1<<k))
}

func (d *manualDecoder) upTo(last *big.Int) *big.Int { return d.bits(max(1, last.BitLen())) }

func (d *manualDecoder) blob() []byte {
	b := make([]byte, d.uint(3).Int64())
	for i := range b {
		b[i] = byte(d.bits(8).Int64())
	}
	return b
}

func (d *manualDecoder) integer(s *described) *big.Int {
	lo, _ := new(big.Int).SetString(s.Min, 10)
	hi, _ := new(big.Int).SetString(s.Max, 10)
	switch {
	case s.Type == "int":
		return lo.Add(lo, d.upTo(hi.Sub(hi, lo)))
	case lo.Sign() >= 0:
		return lo.Add(lo, d.uint(7))
	}
	u := d.uint(7)
	if u.Bit(0) == 1 {
		return u.Not(u.Rsh(u, 1))
	}
	return u.Rsh(u, 1)
}

func (d *manualDecoder) fixed(s *described) float64 {
	number := func(text string) float64 {
		v, _ := strconv.ParseFloat(text, 64)
		return v
	}
	lo, hi, step := number(s.Min), number(s.Max), number(s.Step)
	origin := lo
	if lo < 0 && hi >= 0 {
		origin = math.Floor(lo/step) * step
	}
	code := d.upTo(big.NewInt(int64(math.Ceil((hi - origin) / step))))
	return min(max(origin+float64(code.Int64())*step, lo), hi) / number(s.Scale)
}

func (d *manualDecoder) quat(bits int) geom.Quat {
	var p, q [4]float64
	unit, largest, sum := float64(int(1)<<(bits-1)-1), int(d.bits(2).Int64()), 0.0
	for i := range p {
		if p[i] = unit; i != largest {
			p[i] = float64(d.bits(bits).Int64()) - unit
		}
		sum += p[i] * p[i]
	}
	for i := range p {
		if q[i] = math.Copysign(math.Sqrt(p[i]*p[i]/sum), p[i]); p[3] < 0 {
			q[i] = -q[i]
		}
	}
	return geom.Quat{X: q[0], Y: q[1], Z: q[2], W: q[3]}
}

// value decodes into v, using its Go type only to know where to put things.
func (d *manualDecoder) value(s *described, v reflect.Value) {
	set := func(x any) { v.Set(reflect.ValueOf(x).Convert(v.Type())) }
	switch s.Type {
	case "bool":
		set(d.bits(1).Sign() != 0)
	case "int", "varint":
		if i := d.integer(s); i.IsInt64() {
			set(i.Int64())
		} else {
			set(i.Uint64())
		}
	case "enum":
		if i := d.upTo(big.NewInt(int64(len(s.Names) - 1))).Int64(); v.Kind() == reflect.String {
			set(s.Names[i])
		} else {
			set(i)
		}
	case "float":
		if code := d.bits(s.Bits).Uint64(); s.Bits == 32 {
			set(math.Float32frombits(uint32(code)))
		} else {
			set(math.Float64frombits(code))
		}
	case "fixed":
		set(d.fixed(s))
	case "angle":
		code, count := float64(d.bits(s.Bits).Int64()), math.Ldexp(1, s.Bits)
		if code > count/2 {
			code -= count
		}
		set(code * (2 * math.Pi / count))
	case "quat":
		set(d.quat(s.Bits))
	case "entity":
		if id := d.uint(s.Bits).Uint64(); id != 0 {
			set(testRefs{}.Entity(uint32(id)))
		}
	case "string":
		set(string(d.blob()))
	case "opaque":
		var own stamp
		if d.bits(1).Sign() != 0 && own.UnmarshalBinary(d.blob()) == nil {
			set(own)
		}
	case "list", "array":
		if s.Type == "list" {
			count := int(d.uint(3).Int64())
			v.Grow(count)
			v.SetLen(count)
		}
		for i := range v.Len() {
			d.value(s.Of, v.Index(i))
		}
	case "struct":
		for _, f := range s.Fields {
			d.value(&f, v.FieldByName(f.Name))
		}
	}
}

func TestSecondDecoderAgrees(t *testing.T) {
	typ := mustDeclare[everything](t, "T")
	var set struct{ Types []described }
	if err := json.Unmarshal(mustSet(t, typ).Describe(), &set); err != nil {
		t.Fatal(err)
	}
	rapid.Check(t, func(t *rapid.T) {
		v := drawEverything(t)
		for i, f := range set.Types[0].Fields {
			var got, want everything
			w, _ := encode(typ.Fields[i], v)
			typ.Fields[i].Decode(reader(w.Bytes()), unsafe.Pointer(&want), testRefs{})
			d := manualDecoder{in: w.Bytes()}
			if d.value(&f, reflect.ValueOf(&got).Elem().FieldByName(f.Name)); d.pos != w.Len() || !reflect.DeepEqual(got, want) {
				t.Fatalf("%s: read %d of %d bits\ngot  %+v\nwant %+v", f.Name, d.pos, w.Len(), got, want)
			}
		}
	})
}
