package codec

import (
	"errors"
	"fmt"
	"math/big"
	"reflect"
	"strings"
)

// chooseForm decides how n's Go type is sent, from the keys of a tag.
func (n *node) chooseForm(tg tag) (err error) {
	switch t, kind := n.goType, n.goType.Kind(); {
	case isEntity(t):
		n.Type, n.Bits = "entity", IDBits
	case isQuat(t):
		n.Type = "quat"
		err = n.chooseTurn(tg, quatSpacing)
	case isHook(t):
		n.Type = "opaque"
		if n.Len, err = tg.length(t, "bytes"); err != nil {
			err = fmt.Errorf("has its own encoding: %w", err)
		}
	case kind == reflect.Bool:
		n.Type = "bool"
	case kind >= reflect.Int && kind <= reflect.Uint64:
		err = n.chooseInt(tg)
	case kind == reflect.Float32 || kind == reflect.Float64:
		err = n.chooseFloat(tg)
	case kind == reflect.String && tg.has("enum"):
		n.chooseEnum(tg)
		n.Text = true
	case kind == reflect.String:
		n.Type = "string"
		n.Len, err = tg.length(t, "bytes")
	case kind == reflect.Slice:
		n.Type = "list"
		n.Len, err = tg.length(t, "items")
	case kind == reflect.Array:
		n.Type, n.Len = "array", t.Len()
	case kind == reflect.Struct:
		n.Type = "struct"
	case kind == reflect.Map:
		n.Type = "map"
		n.Len, err = tg.length(t, "items")
	case kind == reflect.Pointer:
		err = errors.New(`a pointer cannot be replicated; use a value or an ecs.Entity, or tag it net:"-"`)
	default:
		err = fmt.Errorf(`%s cannot be replicated; tag it net:"-"`, t)
	}
	return err
}

func (n *node) chooseEnum(tg tag) {
	n.Type = "enum"
	n.Enum = tg.list("enum")
}

func (n *node) chooseInt(tg tag) error {
	t, bits := n.goType, uint(n.goType.Bits())
	if t.Kind() == reflect.Int || t.Kind() == reflect.Uint {
		bits = 64 // the same on every machine
	}
	lo, hi := new(big.Int), new(big.Int).Lsh(big.NewInt(1), bits)
	if isSigned(t) {
		lo.Neg(hi.Rsh(hi, 1))
	}
	hi.Sub(hi, big.NewInt(1))
	if tg.has("enum") {
		if n.chooseEnum(tg); big.NewInt(int64(len(n.Enum)-1)).Cmp(hi) > 0 {
			return fmt.Errorf("%d enum values do not fit in %s", len(n.Enum), t)
		}
		return nil
	}
	if n.Type = "int"; bits > 16 && (!tg.has("min") || !tg.has("max")) {
		n.Type = "varint"
	}
	ends := [2]*big.Int{lo, hi}
	for i, key := range []string{"min", "max"} {
		text := tg[key]
		switch v, err := tg.number(key); {
		case err != nil:
			return err
		case v == nil:
		case !v.IsInt() || v.Num().Cmp(lo) < 0 || v.Num().Cmp(hi) > 0:
			return fmt.Errorf("%s=%s does not fit in %s", key, text, t)
		default:
			ends[i] = v.Num()
		}
	}
	if ends[0].Cmp(ends[1]) > 0 {
		return fmt.Errorf("min=%s is above max=%s", ends[0], ends[1])
	}
	n.Min, n.Max = ends[0].String(), ends[1].String()
	return nil
}

func (n *node) chooseFloat(tg tag) (err error) {
	if tg.has("angle") {
		tg.take("angle")
		n.Type = "angle"
		return n.chooseTurn(tg, angleSpacing)
	}
	n.Type, n.Bits = "float", n.goType.Bits()
	if n.tolerance, err = tg.positive("tolerance"); err != nil || !tg.has("min") && !tg.has("max") && !tg.has("step") {
		return err
	}
	var exact [3]*big.Rat
	scale := big.NewRat(1, 1) // grows to the least common denominator
	for i, key := range []string{"min", "max", "step"} {
		if exact[i], err = tg.number(key); err != nil {
			return err
		}
		if exact[i] == nil {
			return fmt.Errorf("%s is missing; a float takes min, max and step together, or none of them", key)
		}
		scale.Mul(scale, new(big.Rat).SetInt(new(big.Rat).Mul(exact[i], scale).Denom()))
	}
	units := func(v *big.Rat) string { return v.Mul(v, scale).RatString() }
	n.Type, n.Min, n.Max, n.Step, n.Scale = "fixed", units(exact[0]), units(exact[1]), units(exact[2]), scale.RatString()
	return nil
}

func (n *node) chooseTurn(tg tag, spacing func(bits int) float64) (err error) {
	if n.tolerance, err = tg.positive("tolerance"); err != nil {
		return err
	}
	n.Bits = defaultTurnBits
	step, err := tg.positive("step")
	if step > 0 {
		n.Bits, err = turnBits(step, spacing)
	}
	return err
}

// String describes a checked form for people.
func (f form) String() string {
	switch f.Type {
	case "int", "varint":
		return fmt.Sprintf("%s from %s to %s", f.Type, f.Min, f.Max)
	case "enum":
		return "enum " + strings.Join(f.Enum, "|")
	case "float":
		return fmt.Sprintf("finite float%d", f.Bits)
	case "fixed":
		return fmt.Sprintf("float%d from %s to %s in steps of %s", f.Bits, f.scaled(f.Min), f.scaled(f.Max), f.scaled(f.Step))
	case "angle":
		return fmt.Sprintf("angle of %d bits", f.Bits)
	case "quat":
		return fmt.Sprintf("rotation of %d bits a part", f.Bits)
	case "string":
		return fmt.Sprintf("string of up to %d bytes", f.Len)
	case "opaque":
		return fmt.Sprintf("own encoding of up to %d bytes", f.Len)
	case "list":
		return fmt.Sprintf("list of up to %d items", f.Len)
	case "map":
		return fmt.Sprintf("map of up to %d items", f.Len)
	case "array":
		return fmt.Sprintf("array of %d items", f.Len)
	}
	return f.Type
}

func (f form) errInvalid() error { return fmt.Errorf("value is not a valid %s", f) }

// scaled writes a number of units as a decimal, or as a fraction if no decimal is exact.
func (f form) scaled(units string) string {
	v, _ := new(big.Rat).SetString(units + "/" + f.Scale)
	if digits, exact := v.FloatPrec(); exact {
		return v.FloatString(digits)
	}
	return v.RatString()
}
