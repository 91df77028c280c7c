package textfile

import (
	"cmp"
	"strconv"
	"strings"
	"unicode/utf8"
)

// Number is a cell taken apart. Its digits stay text, so that a time keeps all of them.
type Number struct {
	Negative        bool
	Whole, Fraction string
	Exponent        int
	Mark            byte // the decimal mark, if any
	group           byte // the point or comma between thousands, if any
	Doubtful        bool // like 1.234 or 1,234, where the mark may stand between thousands
}

// ParseNumber takes a doubtful number for a decimal.
func ParseNumber(s string) (n Number, ok bool) {
	for _, sign := range [...]string{"-", "+", "\u2212"} {
		if rest, found := strings.CutPrefix(s, sign); found {
			s, n.Negative = rest, sign != "+"
			break
		}
	}
	e := strings.IndexAny(s, "eE")
	if e >= 0 {
		exponent, err := strconv.ParseInt(strings.Replace(s[e+1:], "\u2212", "-", 1), 10, 16)
		if err != nil {
			return n, false
		}
		s, n.Exponent = s[:e], int(exponent)
	}
	n.Whole = s
	// A mark that occurs twice is not the decimal mark.
	if i := strings.LastIndexAny(s, ".,"); i >= 0 && strings.IndexByte(s, s[i]) == i {
		n.Whole, n.Mark, n.Fraction = s[:i], s[i], s[i+1:]
	}
	if lead := CountDigits(n.Whole); lead == len(n.Whole) {
		n.Doubtful = e < 0 && len(n.Fraction) == 3 && canLeadThousands(n.Whole)
	} else if !n.ungroup(lead) {
		return n, false
	}
	return n, CountDigits(n.Fraction) == len(n.Fraction) && len(n.Whole)+len(n.Fraction) > 0
}

// ungroup removes the marks between thousands, the first of which is at index lead.
func (n *Number) ungroup(lead int) bool {
	mark, _ := utf8.DecodeRuneInString(n.Whole[lead:])
	if !strings.ContainsRune(".,' \u00a0\u2009\u202f\u2019", mark) {
		return false
	}
	groups := strings.Split(n.Whole, string(mark))
	for _, g := range groups[1:] {
		if len(g) != 3 || CountDigits(g) != 3 {
			return false
		}
	}
	if mark == '.' || mark == ',' {
		n.group = byte(mark)
	}
	n.Whole = strings.Join(groups, "")
	return canLeadThousands(groups[0])
}

func canLeadThousands(digits string) bool {
	return len(digits) >= 1 && len(digits) <= 3 && digits[0] != '0'
}

// CountDigits returns how many digits s begins with.
func CountDigits(s string) int {
	n := 0
	for n < len(s) && '0' <= s[n] && s[n] <= '9' {
		n++
	}
	return n
}

// IsNumber reports whether ParseNumber accepts s.
func IsNumber(s string) bool {
	_, ok := ParseNumber(s)
	return ok
}

// Float returns n times 10 to a power. It reports false if that overflows.
func (n Number) Float(power int) (float64, bool) {
	v, err := strconv.ParseFloat(n.Whole+"."+n.Fraction+"e"+strconv.Itoa(n.Exponent+power), 64)
	if n.Negative && v != 0 {
		v = -v
	}
	return v, err == nil
}

// Grouped returns n as it reads where group, the result of Settle, stands between thousands.
func (n Number) Grouped(group byte) Number {
	if n.Doubtful && n.Mark == group {
		n.Whole, n.Fraction = n.Whole+n.Fraction, ""
	}
	return n
}

// IsWhole reports whether n is an integer.
func (n Number) IsWhole() bool {
	digits := n.Whole + n.Fraction
	point := min(max(len(n.Whole)+n.Exponent, 0), len(digits))
	return strings.Trim(digits[point:], "0") == ""
}

// Sighting is a cell and its line. The zero value means that there was none.
type Sighting struct {
	Text string
	Line int
}

func (s *Sighting) keepFirst(text string, line int) {
	if s.Line == 0 {
		*s = Sighting{text, line}
	}
}

// markUse is the first number that uses a point, or a comma, in each way.
type markUse struct {
	decimal, doubtful Sighting
	group, bareGroup  Sighting // between thousands; the latter in a number without decimals
}

// NumberStyle gathers what the numbers of a file say about its points and commas.
type NumberStyle struct{ point, comma markUse }

func (s *NumberStyle) of(mark byte) *markUse {
	if mark == '.' {
		return &s.point
	}
	return &s.comma
}

// Note adds a number, and the cell and line that it came from.
func (s *NumberStyle) Note(n Number, text string, line int) {
	if n.Doubtful {
		s.of(n.Mark).doubtful.keepFirst(text, line)
	} else if n.Mark != 0 {
		s.of(n.Mark).decimal.keepFirst(text, line)
	}
	if n.group != 0 {
		s.of(n.group).group.keepFirst(text, line)
	}
	if n.group != 0 && n.Mark == 0 {
		s.of(n.group).bareGroup.keepFirst(text, line)
	}
}

// Settle decides what the doubtful numbers mean. It returns the mark that
// stands between thousands in them, or 0 if they are all decimals.
func (s *NumberStyle) Settle(sep byte) (group byte, err error) {
	for _, marks := range [...]string{",.", ".,"} {
		mark := marks[0]
		use, other := s.of(mark), s.of(marks[1])
		// A point needs no proof, except where semicolons suggest a country of decimal commas.
		decimal := use.decimal.Line != 0 || other.group.Line != 0 || mark == '.' && sep != ';'
		switch d := use.doubtful; {
		case use.bareGroup.Line != 0 && use.decimal.Line != 0:
			// A spreadsheet that mistook the decimal mark makes 1.234.567 of 1.234567.
			return 0, ErrorAt(use.bareGroup.Line, "%s has %q between thousands, but %s on line %d has it before decimals; export the numbers again without thousands separators",
				Show(use.bareGroup.Text), mark, Show(use.decimal.Text), use.decimal.Line)
		case d.Line == 0:
		case use.group.Line != 0 && use.decimal.Line == 0:
			group = mark
		case use.group.Line != 0 || other.decimal.Line != 0:
			clash := cmp.Or(use.group, other.decimal)
			return 0, ErrorAt(d.Line, "%s is ambiguous beside %s on line %d; use one decimal mark and no thousands separators",
				Show(d.Text), Show(clash.Text), clash.Line)
		case !decimal:
			return 0, ErrorAt(d.Line, "%s is ambiguous, and no other number settles it; write %s if it has decimals, or remove the thousands separators",
				Show(d.Text), Show(d.Text+"0"))
		}
	}
	return group, nil
}
