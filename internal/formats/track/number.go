package track

import (
	"math"
	"strconv"
	"strings"

	"github.com/dunlin-net/dunlin/internal/formats/textfile"
)

// metres converts a length in unit u. It reports false past maxCoordinate.
func metres(n textfile.Number, u unit) (float64, bool) {
	v, ok := n.Float(u.power)
	v *= u.factor
	return v, ok && math.Abs(v) <= maxCoordinate
}

// maxNanos bounds times to what an int64 holds, about 285 years either side of 1970.
const maxNanos = 9e18

// nanoseconds converts a time in unit u, rounding to a nanosecond. It reports false past maxNanos.
func nanoseconds(n textfile.Number, u unit) (int64, bool) {
	digits := strings.TrimLeft(n.Whole+n.Fraction, "0")
	point := len(digits) - len(n.Fraction) + n.Exponent + u.power + 9
	if digits == "" || point < -3 {
		return 0, true
	}
	var whole int64
	for i := range point {
		if whole > maxNanos/10 {
			return 0, false
		}
		if whole *= 10; i < len(digits) {
			whole += int64(digits[i] - '0')
		}
	}
	factor := int64(u.factor)
	if whole > maxNanos/factor {
		return 0, false
	}
	whole *= factor
	if point < len(digits) {
		rest, err := strconv.ParseFloat("."+digits[max(point, 0):]+"e"+strconv.Itoa(min(point, 0)), 64)
		if err != nil {
			return 0, false
		}
		whole += int64(math.Round(rest * u.factor))
	}
	if n.Negative {
		whole = -whole
	}
	return whole, true
}
