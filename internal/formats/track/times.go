package track

import (
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/dunlin-net/dunlin/internal/formats/textfile"
)

// leastUnixTime is in 1973, in nanoseconds. A time that large is taken to count from 1970.
const leastUnixTime = 1e8 * int64(time.Second)

// stamp is the time of a row.
type stamp struct {
	// nanos counts billionths of a second, or of a frame. It leaves out the day until the calendar is settled.
	nanos int64
	// day is an index into the calendar, if the file has dates.
	day int
}

// timeline is what the times of a file have shown so far.
type timeline struct {
	form     timeForm
	calendar calendar
	// precision is the smallest part that any time is written to, fractions aside.
	precision time.Duration
	// fractional says that some time is not a whole number.
	fractional bool
	// unixUnit is the unit of times that were known by their size to count from 1970, if it is not the second.
	unixUnit string
	// usesDate says that the days came from a column of their own.
	usesDate bool
	// serial is the first number that looks like a spreadsheet's date, and notSerial says that another cannot be one.
	serial    textfile.Sighting
	notSerial bool
}

var (
	// packedDateTime and packedClock are numbers that stand for 2024-05-01 12:00:00 and 12:00:00.
	packedDateTime = regexp.MustCompile(`^(19|20)\d{10}(\d\d([.,]\d+)?)?$`)
	packedClock    = regexp.MustCompile(`^([01]\d|2[0-3])([0-5]\d)([0-5]\d(?:[.,]\d+)?)$`)
)

// time reads the time of a row.
func (t *table) time(cells []string, line int) (stamp, error) {
	c := t.columns[roleT]
	cell := cells[c.index]
	n, isNumber := textfile.ParseNumber(cell)
	switch {
	case !isNumber && c.unit == frame:
		return stamp{}, textfile.ErrorAt(line, "t is %s, but --fps is for frame numbers", textfile.Show(cell))
	case !isNumber:
		return t.dateTime(cell, cells, line)
	case c.unit.isTime() && c.unitName != "":
	case len(t.dates) > 0 && packedClock.MatchString(cell):
		return t.dateTime(packedClock.ReplaceAllString(cell, "$1:$2:$3"), cells, line)
	case packedDateTime.MatchString(cell), len(cell) == len("20240501") && t.namesDate && isDateTime(cell):
		return t.dateTime(cell, cells, line)
	}
	if t.joinsDate {
		return stamp{}, textfile.ErrorAt(line, "t is %s, but beside a date it must be a time of day, such as 12:00:00 or 120000", textfile.Show(cell))
	}
	return t.numericTime(n, cell, line)
}

func (t *table) numericTime(n textfile.Number, cell string, line int) (stamp, error) {
	c := t.columns[roleT]
	if !c.unit.isTime() {
		return stamp{}, t.unitError(roleT, "s, ms, us, ns, min, h or days")
	}
	t.numbers.Note(n, cell, line)
	n = n.Grouped(t.group)
	nanos, ok := nanoseconds(n, c.unit)
	if !ok && c.unitName == "" {
		nanos, ok = t.unixTime(n)
	}
	if !ok {
		return stamp{}, textfile.ErrorAt(line, "t is %s, beyond the limit of ±%g s; %s", textfile.Show(cell), maxNanos/1e9, t.timeUnitFix())
	}
	if c.unitName == "" {
		t.times.noteSerial(n, nanos, t.namesDate, textfile.Sighting{Text: cell, Line: line})
	}
	t.times.fractional = t.times.fractional || !n.IsWhole()
	t.times.precision = time.Duration(c.unit.factor) * time.Second
	return stamp{nanos: nanos}, t.times.keepForm(asNumber, cell, line)
}

// noteSerial watches for a spreadsheet that has lost the format of its dates, and shows the days since 1900.
// Seconds since midnight can be as large, but seldom have so many decimals.
func (l *timeline) noteSerial(n textfile.Number, nanos int64, namesDate bool, cell textfile.Sighting) {
	const (
		earliest     = 30_000e9 // in 1982
		latest       = 60_000e9 // in 2064
		manyDecimals = 5
	)
	switch {
	case nanos < earliest || nanos > latest:
		l.notSerial = true
	case l.serial.Line == 0 && (namesDate || len(strings.TrimRight(n.Fraction, "0")) >= manyDecimals):
		l.serial = cell
	}
}

// unixTime reads a number that is too large for seconds. At most one unit makes it a time of our age.
func (t *table) unixTime(n textfile.Number) (int64, bool) {
	for _, name := range []string{"ms", "us", "ns"} {
		nanos, ok := nanoseconds(n, units[name])
		if year := time.Unix(0, nanos).UTC().Year(); ok && year >= 1980 && year < 2100 {
			t.times.unixUnit = name
			return nanos, true
		}
	}
	return 0, false
}

func (t *table) timeUnitFix() string {
	return "if the times are not seconds, name their unit in the header, or as in " + t.flagWithUnit(roleT, "ms")
}

func (t *table) dateTime(cell string, cells []string, line int) (stamp, error) {
	d, ok := parseDateTime(cell)
	if !ok {
		return stamp{}, notATime(cell, line)
	}
	if d.day == "" && len(t.dates) > 0 {
		date, err := t.dateCell(cells, line)
		if err != nil {
			return stamp{}, err
		}
		cell = date + " " + cell
		// A spreadsheet writes a midnight after the date.
		day, ok := parseDateTime(date)
		if !ok || day.day == "" {
			return stamp{}, notATime(cell, line)
		}
		d.day = day.day
		t.times.usesDate = true
	}

	s := stamp{nanos: int64(d.clock)}
	switch {
	case d.day != "":
		var err error
		if s.day, err = t.times.calendar.add(d.day, cell, line); err != nil {
			return s, err
		}
	case d.precision > time.Second && !d.hasAMPM:
		return s, textfile.ErrorAt(line, "t is %s, which may be hours and minutes, or minutes and seconds; write it as 12:30:00, or add a column named date", textfile.Show(cell))
	default:
		d.form = timeForm(strings.Replace(string(d.form), "a date", string(asClock), 1))
	}
	t.times.fractional = true
	t.times.precision = min(t.times.precision, d.precision)
	return s, t.times.keepForm(d.form, cell, line)
}

// dateCell returns the date that goes with a row's time of day.
func (t *table) dateCell(cells []string, line int) (string, error) {
	switch {
	case len(t.dates) > 1:
		return "", textfile.ErrorAt(t.line, "the columns %s and %s both mean the date; choose one as in --time %s; %s",
			textfile.Show(t.names[t.dates[0]]), textfile.Show(t.names[t.dates[1]]),
			textfile.Show(t.names[t.dates[0]]+"+"+t.names[t.columns[roleT].index]), t.listColumns())
	case t.dates[0] >= len(cells):
		return "", t.widthError(len(cells), line)
	}
	return cells[t.dates[0]], nil
}

// checkRestart refuses numbers that begin anew on another date, since the days would be played on top of each other.
func (t *table) checkRestart(e *entity, when stamp, cells []string, line int) error {
	if t.times.form != asNumber || t.choices[roleT] != "" || len(t.dates) != 1 || t.dates[0] >= len(cells) {
		return nil
	}
	before := e.lastDate
	e.lastDate = cells[t.dates[0]]
	if before == "" || before == e.lastDate || when.nanos >= e.samples[len(e.samples)-1].nanos || when.nanos >= leastUnixTime {
		return nil
	}
	return textfile.ErrorAt(line, "t begins anew where %s changes; write it as a time of day, such as 12:00:00, or ignore the dates with --time %s",
		textfile.Show(t.names[t.dates[0]]), t.show(roleT))
}

func notATime(cell string, line int) error {
	return textfile.ErrorAt(line, "t is %s, which is no number or date; write seconds or a time like 2024-05-17T09:30:00.25Z, or choose another column with --time", textfile.Show(cell))
}

// keepForm refuses a time that cannot be compared with those above it.
func (l *timeline) keepForm(form timeForm, cell string, line int) error {
	if l.form != "" && l.form != form {
		return textfile.ErrorAt(line, "t is %s, %s, but in the rows above it is %s", textfile.Show(cell), form, l.form)
	}
	l.form = form
	return nil
}

func (l *timeline) hasDates() bool { return len(l.calendar.days) > 0 }

// settleTimes refuses times that the whole file leaves in doubt, and adds its day to every row that has one.
func (t *table) settleTimes(given DateOrder) error {
	if serial := t.times.serial; serial.Line != 0 && !t.times.notSerial {
		return textfile.ErrorAt(serial.Line, "t is %s, which may be seconds or a spreadsheet's days; give %s or %s",
			textfile.Show(serial.Text), t.flagWithUnit(roleT, "s"), t.flagWithUnit(roleT, "days"))
	}
	if !t.times.hasDates() {
		return t.checkMidnight()
	}
	order, err := t.times.calendar.settle(given)
	if err != nil {
		return err
	}
	for _, e := range t.entities {
		for i := range e.samples {
			s := &e.samples[i]
			s.nanos += t.times.calendar.days[s.day].readings[order].UnixNano()
		}
	}
	return nil
}

// checkMidnight refuses times of day that leap as they do where one day ends and the next begins.
func (t *table) checkMidnight() error {
	if t.times.form == asNumber {
		return nil
	}
	for _, e := range t.entities {
		for i, s := range e.samples[1:] {
			before := e.samples[i]
			if time.Duration(s.nanos-before.nanos).Abs() > dayLength/2 {
				return textfile.ErrorAt(s.line, "midnight may lie between this row and line %d; add a column named date, or count the hours on from 24", before.line)
			}
		}
	}
	return nil
}

// timeNamesDate reports whether the name of the time's column speaks of a date.
func (h *header) timeNamesDate() bool {
	return slices.ContainsFunc(words(h.names[h.columns[roleT].index]), func(w string) bool { return w == "date" || w == "datetime" })
}
