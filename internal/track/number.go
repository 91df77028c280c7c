package track

import (
	"cmp"
	"math"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"
)

// number is a cell taken apart. Its digits stay text, so that a time keeps all of them.
type number struct {
	negative        bool
	whole, fraction string
	exponent        int
	mark            byte // the decimal mark, if any
	group           byte // the point or comma between thousands, if any
	doubtful        bool // like 1.234 or 1,234, where the mark may stand between thousands
}

// parseNumber takes a doubtful number for a decimal.
func parseNumber(s string) (n number, ok bool) {
	for _, sign := range [...]string{"-", "+", "\u2212"} {
		if rest, found := strings.CutPrefix(s, sign); found {
			s, n.negative = rest, sign != "+"
			break
		}
	}
	e := strings.IndexAny(s, "eE")
	if e >= 0 {
		exponent, err := strconv.ParseInt(strings.Replace(s[e+1:], "\u2212", "-", 1), 10, 16)
		if err != nil {
			return n, false
		}
		s, n.exponent = s[:e], int(exponent)
	}
	n.whole = s
	// A mark that occurs twice is not the decimal mark.
	if i := strings.LastIndexAny(s, ".,"); i >= 0 && strings.IndexByte(s, s[i]) == i {
		n.whole, n.mark, n.fraction = s[:i], s[i], s[i+1:]
	}
	if lead := countDigits(n.whole); lead == len(n.whole) {
		n.doubtful = e < 0 && len(n.fraction) == 3 && canLeadThousands(n.whole)
	} else if !n.ungroup(lead) {
		return n, false
	}
	return n, countDigits(n.fraction) == len(n.fraction) && len(n.whole)+len(n.fraction) > 0
}

// ungroup removes the marks between thousands, the first of which is at index lead.
func (n *number) ungroup(lead int) bool {
	mark, _ := utf8.DecodeRuneInString(n.whole[lead:])
	if !strings.ContainsRune(".,' \u00a0\u2009\u202f\u2019", mark) {
		return false
	}
	groups := strings.Split(n.whole, string(mark))
	for _, g := range groups[1:] {
		if len(g) != 3 || countDigits(g) != 3 {
			return false
		}
	}
	if mark == '.' || mark == ',' {
		n.group = byte(mark)
	}
	n.whole = strings.Join(groups, "")
	return canLeadThousands(groups[0])
}

func canLeadThousands(digits string) bool {
	return len(digits) >= 1 && len(digits) <= 3 && digits[0] != '0'
}

func countDigits(s string) int {
	n := 0
	for n < len(s) && '0' <= s[n] && s[n] <= '9' {
		n++
	}
	return n
}

func isNumber(s string) bool {
	_, ok := parseNumber(s)
	return ok
}

func (n number) isWhole() bool {
	digits := n.whole + n.fraction
	point := min(max(len(n.whole)+n.exponent, 0), len(digits))
	return strings.Trim(digits[point:], "0") == ""
}

// metres converts a length in unit u. It reports false past maxCoordinate.
func (n number) metres(u unit) (float64, bool) {
	v, err := strconv.ParseFloat(n.whole+"."+n.fraction+"e"+strconv.Itoa(n.exponent+u.power), 64)
	v *= u.factor
	if n.negative && v != 0 {
		v = -v
	}
	return v, err == nil && math.Abs(v) <= maxCoordinate
}

// maxNanos bounds times to what an int64 holds, about 285 years either side of 1970.
const maxNanos = 9e18

// nanos converts a time in unit u, rounding to a nanosecond. It reports false past maxNanos.
func (n number) nanos(u unit) (int64, bool) {
	digits := strings.TrimLeft(n.whole+n.fraction, "0")
	point := len(digits) - len(n.fraction) + n.exponent + u.power + 9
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
	if n.negative {
		whole = -whole
	}
	return whole, true
}

// timeForm is a way to write a time. Different forms have no common origin.
type timeForm string

const (
	asNumber    timeForm = "a number"
	asZonedDate timeForm = "a date with a time zone"
	asLocalDate timeForm = "a date without a time zone"
)

// parseDate reads an ISO 8601 date and time.
func parseDate(s string) (time.Time, timeForm, bool) {
	if len(s) < len(time.DateTime) || s[4] != '-' {
		return time.Time{}, "", false
	}
	s = strings.Replace(s, " ", "T", 1)
	for _, zone := range [...]string{"Z07:00", "Z0700", "Z07"} {
		if t, err := time.Parse("2006-01-02T15:04:05"+zone, s); err == nil {
			return t, asZonedDate, true
		}
	}
	t, err := time.Parse("2006-01-02T15:04:05", s)
	return t, asLocalDate, err == nil
}

// sighting is a cell and its line. The zero value means that there was none.
type sighting struct {
	text string
	line int
}

func (s *sighting) keepFirst(text string, line int) {
	if s.line == 0 {
		*s = sighting{text, line}
	}
}

// markUse is the first number that uses a point, or a comma, in each way.
type markUse struct {
	decimal, doubtful sighting
	group, bareGroup  sighting // between thousands; the latter in a number without decimals
}

// numberStyle gathers what the numbers of a file say about its points and commas.
type numberStyle struct{ point, comma markUse }

func (s *numberStyle) of(mark byte) *markUse {
	if mark == '.' {
		return &s.point
	}
	return &s.comma
}

func (s *numberStyle) note(n number, text string, line int) {
	if n.doubtful {
		s.of(n.mark).doubtful.keepFirst(text, line)
	} else if n.mark != 0 {
		s.of(n.mark).decimal.keepFirst(text, line)
	}
	if n.group != 0 {
		s.of(n.group).group.keepFirst(text, line)
	}
	if n.group != 0 && n.mark == 0 {
		s.of(n.group).bareGroup.keepFirst(text, line)
	}
}

// settle decides what the doubtful numbers mean. It returns the mark that
// stands between thousands in them, or 0 if they are all decimals.
func (s *numberStyle) settle(sep byte) (group byte, err error) {
	for _, marks := range [...]string{",.", ".,"} {
		mark := marks[0]
		use, other := s.of(mark), s.of(marks[1])
		// A point needs no proof, except where semicolons suggest a country of decimal commas.
		decimal := use.decimal.line != 0 || other.group.line != 0 || mark == '.' && sep != ';'
		switch d := use.doubtful; {
		case use.bareGroup.line != 0 && use.decimal.line != 0:
			// A spreadsheet that mistook the decimal mark makes 1.234.567 of 1.234567.
			return 0, errorAt(use.bareGroup.line, "%s has %q between thousands, but %s on line %d has it before decimals; export the numbers again without thousands separators",
				show(use.bareGroup.text), mark, show(use.decimal.text), use.decimal.line)
		case d.line == 0:
		case use.group.line != 0 && use.decimal.line == 0:
			group = mark
		case use.group.line != 0 || other.decimal.line != 0:
			clash := cmp.Or(use.group, other.decimal)
			return 0, errorAt(d.line, "%s is ambiguous beside %s on line %d; use one decimal mark and no thousands separators",
				show(d.text), show(clash.text), clash.line)
		case !decimal:
			return 0, errorAt(d.line, "%s is ambiguous, and no other number settles it; write %s if it has decimals, or remove the thousands separators",
				show(d.text), show(d.text+"0"))
		}
	}
	return group, nil
}
