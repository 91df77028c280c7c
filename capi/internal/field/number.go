package field

import (
	"fmt"
	"math"
	"reflect"
	"strconv"
	"unsafe"

	"github.com/dunlin-net/dunlin/internal/protocol/codec"
)

// number is any number that a field holds or a caller has, exactly.
type number struct {
	float float64
	// If it is an integer of 64 bits, signed or not, whole holds those.
	whole           uint64
	exact, negative bool
}

func signed(i int64) number    { return number{float64(i), uint64(i), true, i < 0} }
func unsigned(u uint64) number { return number{float64(u), u, true, false} }

func floating(f float64) number {
	switch {
	case f != math.Trunc(f) || f < math.MinInt64 || f >= 1<<64:
		return number{float: f}
	case f < 0:
		return signed(int64(f))
	}
	return unsigned(uint64(f))
}

func (n number) String() string {
	switch {
	case !n.exact:
		return fmt.Sprint(n.float)
	case n.negative:
		return strconv.FormatInt(int64(n.whole), 10)
	}
	return strconv.FormatUint(n.whole, 10)
}

func isWhole(l *codec.Layout) bool {
	return l.Form == "int" || l.Form == "varint" || l.Form == "enum" || l.Form == "bool"
}

func isNumber(l *codec.Layout) bool {
	return isWhole(l) || l.Form == "float" || l.Form == "fixed" || l.Form == "angle"
}

func read(l *codec.Layout, at unsafe.Pointer) number {
	switch v := reflect.NewAt(l.Go, at).Elem(); {
	case v.CanFloat():
		return number{float: v.Float()}
	case v.CanInt():
		return signed(v.Int())
	case v.CanUint():
		return unsigned(v.Uint())
	case v.Bool():
		return unsigned(1)
	}
	return unsigned(0)
}

// write returns a flaw, as Layout.Flaw does. It may have written all the same.
func write(l *codec.Layout, at unsafe.Pointer, n number) (flaw string) {
	switch v := reflect.NewAt(l.Go, at).Elem(); {
	case v.CanFloat():
		v.SetFloat(n.float)
	case v.CanInt() && n.exact && n.negative == (int64(n.whole) < 0) && !v.OverflowInt(int64(n.whole)):
		v.SetInt(int64(n.whole))
	case v.CanUint() && n.exact && !n.negative && !v.OverflowUint(n.whole):
		v.SetUint(n.whole)
	case v.Kind() == reflect.Bool && n.exact && n.whole <= 1:
		v.SetBool(n.whole == 1)
	default:
		return fmt.Sprintf(" is %v, which is not a valid %s", n, l)
	}
	return l.Flaw(at)
}

// try is write without the writing.
func (p *Path) try(l *codec.Layout, n number) (flaw string) {
	return write(l, unsafe.Pointer(&p.scratch), n)
}

// CheckNumber returns the error that Number would.
func (p *Path) CheckNumber() error {
	if !isNumber(p.end) {
		return p.wrongType("a number")
	}
	return nil
}

// Number returns the nearest float64 to any number, bool or enum.
func (v Value) Number() (float64, error) {
	if err := v.CheckNumber(); err != nil {
		return 0, err
	}
	return read(v.end, v.at).float, nil
}

// SetNumber is the reverse of Number. An integer takes only whole numbers.
func (v Value) SetNumber(f float64) error {
	if err := v.CheckNumber(); err != nil {
		return err
	}
	return v.set(floating(f))
}

func (v Value) set(n number) error {
	if flaw := v.try(v.end, n); flaw != "" {
		if err := v.forgiveNumber(v.end, n, v.fail(Range, "%s", flaw)); err != nil {
			return err
		}
	}
	writeNearest(v.end, v.at, n)
	return nil
}

// forgiveNumber is forgive for a number that does not fit, unless no build's schema would have taken it.
func (p *Path) forgiveNumber(l *codec.Layout, n number, err error) error {
	if l.Form == "bool" || math.IsNaN(n.float) || math.IsInf(n.float, 0) {
		return err
	}
	return p.forgive(err)
}

func writeNearest(l *codec.Layout, at unsafe.Pointer, n number) {
	switch flaw := write(l, at, n); {
	case flaw == "":
	case n.exact:
		l.SetNearestInt(at, n.whole, n.negative)
	default:
		l.SetNearestFloat(at, n.float)
	}
}

// checkWhole lets a lenient path take a float for an integer.
func (v Value) checkWhole() error {
	switch {
	case isWhole(v.end):
		return nil
	case isNumber(v.end):
		return v.forgive(v.wrongType("an integer"))
	}
	return v.wrongType("an integer")
}

func (v Value) whole() (number, error) {
	if err := v.checkWhole(); err != nil {
		return number{}, err
	}
	switch n := read(v.end, v.at); {
	case n.exact:
		return n, nil
	case n.float >= 1<<64:
		return unsigned(math.MaxUint64), nil
	default:
		return floating(max(math.Round(n.float), math.MinInt64)), nil
	}
}

// Int returns an integer, bool or enum.
func (v Value) Int() (int64, error) {
	n, err := v.whole()
	if !n.negative && n.whole > math.MaxInt64 {
		return math.MaxInt64, v.forgive(v.fail(Range, " is %v, which is too large for a signed integer", n))
	}
	return int64(n.whole), err
}

// Uint is Int without a sign.
func (v Value) Uint() (uint64, error) {
	n, err := v.whole()
	if n.negative {
		return 0, v.forgive(v.fail(Range, " is %v, which needs a signed integer", n))
	}
	return n.whole, err
}

// SetInt is the reverse of Int.
func (v Value) SetInt(i int64) error { return v.setWhole(signed(i)) }

// SetUint is the reverse of Uint.
func (v Value) SetUint(u uint64) error { return v.setWhole(unsigned(u)) }

func (v Value) setWhole(n number) error {
	if err := v.checkWhole(); err != nil {
		return err
	}
	return v.set(n)
}
