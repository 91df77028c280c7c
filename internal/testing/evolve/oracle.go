package evolve

import (
	"math"
	"math/big"
	"reflect"
	"slices"
	"strings"
)

// oracle converts values by the rules of docs/reference/patching.md.
type oracle struct {
	way     Direction
	clamped bool
}

func (o *oracle) note(clamped bool) { o.clamped = o.clamped || clamped }

func (o *oracle) convert(to *model, result reflect.Value, from *model, v reflect.Value) {
	switch {
	case to.kind == boolean:
		result.SetBool(v.Bool())
	case to.kind == structure:
		for i, f := range to.fields {
			if j := slices.IndexFunc(from.fields, func(g *model) bool { return g.identity == f.identity }); j >= 0 {
				o.convert(f, result.Field(i), from.fields[j], v.Field(j))
			} else {
				o.fillDefault(f, result.Field(i))
			}
		}
	case to.kind == table:
		o.convertMap(to, result, from, v)
	case to.of != nil:
		o.convertList(to, result, from, v)
	case from.kind == enum && to.kind == enum && v.Kind() != reflect.String:
		o.convertText(to, result, from.names[v.Uint()])
	case v.Kind() == reflect.String:
		o.convertText(to, result, v.String())
	default:
		o.convertNumber(to, result, numberOf(v))
	}
}

func (o *oracle) convertList(to *model, result reflect.Value, from *model, v reflect.Value) {
	if to.kind == list {
		count := v.Len()
		if o.way == ToServer {
			count = min(count, to.length)
		}
		result.Set(reflect.MakeSlice(result.Type(), count, count))
	}
	o.note(result.Len() < v.Len())
	for i := range result.Len() {
		if i < v.Len() {
			o.convert(to.of, result.Index(i), from.of, v.Index(i))
		} else {
			o.fillDefault(to.of, result.Index(i))
		}
	}
}

func (o *oracle) convertMap(to *model, result reflect.Value, from *model, v reflect.Value) {
	result.Set(reflect.MakeMap(result.Type()))
	keys := v.MapKeys()
	slices.SortFunc(keys, func(a, b reflect.Value) int {
		if a.Kind() == reflect.String {
			return strings.Compare(a.String(), b.String())
		}
		return numberOf(a).Cmp(numberOf(b))
	})
	for _, old := range keys {
		key, value := reflect.New(to.key.scalar).Elem(), reflect.New(result.Type().Elem()).Elem()
		trial := oracle{way: o.way}
		trial.convert(to.key, key, from.key, old)
		if trial.clamped || o.way == ToServer && result.Len() == to.length {
			o.clamped = true
			continue
		}
		o.convert(to.of, value, from.of, v.MapIndex(old))
		result.SetMapIndex(key, value)
	}
}

func (o *oracle) convertText(to *model, result reflect.Value, s string) {
	switch {
	case o.way == ToClient && result.Kind() == reflect.String:
		result.SetString(s)
	case to.kind == enum:
		o.note(!slices.Contains(to.names, s))
		to.setEnum(result, max(0, slices.Index(to.names, s)))
	default:
		o.note(len(s) > to.length)
		result.SetString(cut(s, to.length))
	}
}

func (o *oracle) convertNumber(to *model, result reflect.Value, v *big.Rat) {
	bounds := *to
	switch {
	case to.kind == enum:
		bounds = model{kind: integer, low: new(big.Rat), high: big.NewRat(int64(len(to.names)-1), 1)}
	case o.way == ToClient && to.kind == integer:
		bounds.low, bounds.high = limitsOf(to.scalar)
	case o.way == ToClient:
		bounds.low = nil
	}
	v, clamped := bounds.nearest(v)
	o.note(clamped)
	setNumber(result, v)
}

// fillDefault gives a value that the sender lacks. A server's is always within its declaration.
func (o *oracle) fillDefault(m *model, result reflect.Value) {
	switch {
	case m.standard.IsValid():
		result.Set(m.standard)
	case m.kind == structure:
		for i, f := range m.fields {
			o.fillDefault(f, result.Field(i))
		}
	case m.kind == array:
		for i := range m.length {
			o.fillDefault(m.of, result.Index(i))
		}
	case o.way == ToClient:
	case m.kind == list:
		result.Set(reflect.MakeSlice(result.Type(), 0, 0))
	case m.kind == enum:
		m.setEnum(result, 0)
	case m.kind == integer || m.kind == float:
		zero, _ := m.nearest(new(big.Rat))
		setNumber(result, zero)
	}
}

// nearest returns the number within the declaration that is nearest to another, and whether that was out of range.
func (m *model) nearest(v *big.Rat) (result *big.Rat, clamped bool) {
	if m.low == nil {
		return v, false
	}
	if m.kind == integer {
		sign := big.NewRat(int64(v.Sign()), 1)
		v = new(big.Rat).Mul(roundUp(new(big.Rat).Abs(v)), sign)
	}
	switch {
	case v.Cmp(m.low) < 0:
		return m.low, true
	case v.Cmp(m.high) > 0:
		return m.high, true
	case m.kind == float:
		return new(big.Rat).Mul(roundUp(new(big.Rat).Quo(v, m.step)), m.step), false
	}
	return v, false
}

// roundUp returns the nearest integer, with halves going up.
func roundUp(v *big.Rat) *big.Rat {
	sum := new(big.Rat).Add(v, big.NewRat(1, 2))
	return new(big.Rat).SetInt(new(big.Int).Div(sum.Num(), sum.Denom()))
}

func limitsOf(t reflect.Type) (low, high *big.Rat) {
	most := uint64(math.MaxUint64) >> (64 - t.Bits())
	if reflect.Zero(t).CanUint() {
		return new(big.Rat), new(big.Rat).SetUint64(most)
	}
	return big.NewRat(-int64(most/2)-1, 1), big.NewRat(int64(most/2), 1)
}

func numberOf(v reflect.Value) *big.Rat {
	switch {
	case v.CanInt():
		return big.NewRat(v.Int(), 1)
	case v.CanUint():
		return new(big.Rat).SetUint64(v.Uint())
	}
	return new(big.Rat).SetFloat64(v.Float())
}

func setNumber(v reflect.Value, number *big.Rat) {
	switch float, _ := number.Float64(); {
	case v.CanInt():
		v.SetInt(number.Num().Int64())
	case v.CanUint():
		v.SetUint(number.Num().Uint64())
	default:
		v.SetFloat(float)
	}
}

// cut returns as many whole characters of a text as fit in so many bytes.
func cut(s string, size int) string { return strings.ToValidUTF8(s[:min(len(s), size)], "") }
