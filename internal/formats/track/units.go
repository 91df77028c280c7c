package track

import (
	"regexp"
	"slices"
	"strings"

	"github.com/dunlin-net/dunlin/internal/formats/textfile"
)

// measure is what a unit measures.
type measure int

const (
	length measure = iota + 1
	angle
	duration
	frames
)

// unit is factor × 10^power metres, degrees, seconds or frames. A factor of 0 marks a unit that cannot be converted.
type unit struct {
	measure measure
	factor  float64
	power   int
}

var (
	metre  = unit{length, 1, 0}
	degree = unit{angle, 1, 0}
	second = unit{duration, 1, 0}
	frame  = unit{frames, 1, 0}
)

func (u unit) isBase() bool { return u == second || u == metre }

func (u unit) isTime() bool { return u.measure == duration || u.measure == frames }

// suits reports whether u measures what a role holds.
func (u unit) suits(r role) bool {
	switch r {
	case roleT:
		return u.isTime()
	case roleX, roleY:
		return u.measure == length || u.measure == angle
	case roleZ:
		return u.measure == length
	}
	return false
}

var units = func() map[string]unit {
	m := map[string]unit{}
	add := func(u unit, names string) {
		for name := range strings.FieldsSeq(names) {
			m[name] = u
		}
	}
	add(second, "s sec secs second seconds")
	add(unit{duration, 1, -3}, "ms msec millis millisecond milliseconds")
	add(unit{duration, 1, -6}, "us µs μs usec micros microsecond microseconds")
	add(unit{duration, 1, -9}, "ns nsec nanos nanosecond nanoseconds")
	add(unit{duration, 60, 0}, "min mins minute minutes")
	add(unit{duration, 3600, 0}, "h hr hrs hour hours")
	add(unit{duration, 86400, 0}, "days")
	add(frame, "frame frames tick ticks step steps")
	add(metre, "m metre metres meter meters")
	add(unit{length, 1, 3}, "km kilometre kilometres kilometer kilometers")
	add(unit{length, 1, -1}, "dm")
	add(unit{length, 1, -2}, "cm centimetre centimetres centimeter centimeters")
	add(unit{length, 1, -3}, "mm millimetre millimetres millimeter millimeters")
	add(unit{length, 0.0254, 0}, "in inch inches")
	add(unit{length, 0.3048, 0}, "ft foot feet")
	add(unit{length, 0.9144, 0}, "yd yds yard yards")
	add(unit{length, 0, 0}, "px pixel pixels % nm um µm μm microns mi miles")
	add(degree, "deg degree degrees ° degrees_east degrees_north")
	return m
}()

// bareUnit strips brackets from a unit, and returns "" for a dash that stands for none.
func bareUnit(s string) string {
	return strings.TrimPrefix(strings.ToLower(strings.Trim(s, "()[]{}/-–. \n")), "in ")
}

// utc stands where a unit would, but says nothing about numbers.
const utc = "utc"

// takeUnits adopts a row of units, such as "s,-,cm,cm". It reports false if cells is something else.
func (h *header) takeUnits(cells []string, line int) (bool, error) {
	if len(cells) > len(h.names) {
		return false, nil
	}
	var stated [roles]string
	for r, c := range h.columns {
		if c.index < 0 || c.index >= len(cells) || role(r) == roleID {
			continue
		}
		stated[r] = bareUnit(cells[c.index])
		if _, known := units[stated[r]]; !known && stated[r] != "" && stated[r] != utc {
			return false, nil
		}
	}
	for r, name := range stated {
		c := &h.columns[r]
		if name == "" {
			continue
		}
		if c.unitName != "" && units[c.unitName] != units[name] {
			return false, textfile.ErrorAt(line, "the unit %s contradicts %s in the header", textfile.Show(name), h.show(role(r)))
		}
		c.unitName = name
	}
	// Without a single unit, only dashes tell such a row from one that lost its numbers.
	dashes := !slices.ContainsFunc(cells, func(s string) bool { return bareUnit(s) != "" })
	return stated != [roles]string{} || dashes && len(cells) > 0, nil
}

// resolveUnits turns the stated units into factors.
func (h *header) resolveUnits() error {
	if err := h.resolveTimeUnit(); err != nil {
		return err
	}
	for r := roleX; r <= roleZ; r++ {
		c := &h.columns[r]
		if c.unitName == "" {
			continue
		}
		c.unit = units[c.unitName]
		if c.unit.factor == 0 || !c.unit.suits(r) {
			return h.unitError(r, "m, km, cm, mm, ft, yd, in or deg")
		}
	}
	for r := roleX; r <= roleZ; r++ {
		for other := roleX; other <= roleZ; other++ {
			if h.unitsClash(r, other) {
				return textfile.ErrorAt(h.line, "column %s is in %s, but %s is not; give each coordinate its unit, as in %s",
					h.show(other), h.columns[other].unitName, h.show(r), h.flagWithUnit(r, h.columns[other].unitName))
			}
		}
	}
	return nil
}

// unitsClash reports whether the unit of another coordinate leaves that of r in doubt.
func (h *header) unitsClash(r, other role) bool {
	c := h.columns[r]
	theirs := h.columns[other].unit
	switch {
	case c.index < 0:
		return false
	case theirs == degree:
		return r != roleZ && c.unit != degree
	}
	return c.unitName == "" && theirs != metre
}

// resolveTimeUnit leaves a unit that it does not know, such as "hh:mm:ss", for the rows: only numbers need one.
func (h *header) resolveTimeUnit() error {
	c := &h.columns[roleT]
	if c.unitName == utc {
		c.unitName = ""
	}
	if c.unitName == "" && h.fps != 0 {
		c.unitName = "frames"
	}
	if c.unitName != "" {
		c.unit = units[c.unitName]
	}
	switch {
	case c.unit == frame && h.fps == 0:
		return textfile.ErrorAt(h.line, "column %s holds frame numbers; say how many there are in a second with --fps, or name a column of times with --time; %s",
			h.show(roleT), h.listColumns())
	case c.unit != frame && h.fps != 0:
		return textfile.ErrorAt(h.line, "--fps is for frame numbers, but column %s is in %s; leave it out, or name the frames with --time; %s",
			h.show(roleT), textfile.Show(c.unitName), h.listColumns())
	}
	return nil
}

func (h *header) unitError(r role, known string) error {
	return textfile.ErrorAt(max(h.line, 1), "the unit %s of column %s cannot be converted; use %s, in the header or as in %s",
		textfile.Show(h.columns[r].unitName), h.show(r), known, h.flagWithUnit(r, strings.Split(known, ",")[0]))
}

// flagWithUnit returns the flag that gives a role's column a unit.
func (h *header) flagWithUnit(r role, unitName string) string {
	name, _ := choice(h.nameForFlag(r)).split()
	return r.flag() + " " + textfile.Show(name+" ("+unitName+")")
}

// unitMention finds "in cm", "(cm)" and "x/cm", but not "every 40 ms" or "in km/h".
var unitMention = regexp.MustCompile(`(?:\bin\s+|[(\[]|\b[txyz]/)([\pL/]+)`)

// rate finds "frames per second", which is no column's unit.
var rate = regexp.MustCompile(`\pL+\s+per\b`)

// everyday holds the units that are also common words, as in "walking in step" or "filmed in US cities".
// They count only in a line where quantity finds something for them to measure.
var (
	everyday = strings.Fields("us h min mins minute minutes hour hours days frame frames tick ticks step steps foot yard mi")
	quantity = regexp.MustCompile(`\b([txyz]|time\w*|position\w*|coord\w*|length\w*|distance\w*|values?)\b|\bunits?\s*([:=]|(is|are|of)\b)`)
)

// checkNote refuses a title or comment that speaks of a unit which the columns do not state:
// prose cannot be trusted to convert by, nor can it be ignored.
func (h *header) checkNote(text string, line int) error {
	text = rate.ReplaceAllString(strings.ToLower(text), "")
	measures := quantity.MatchString(text)
	var mentioned []string
	if w := words(text); slices.Contains(w, "unit") || slices.Contains(w, "units") {
		mentioned = w
	}
	for _, m := range unitMention.FindAllStringSubmatch(text, -1) {
		mentioned = append(mentioned, m[1])
	}
	for _, name := range mentioned {
		u, known := units[name]
		if !known || u.isBase() || name == "in" || !measures && slices.Contains(everyday, name) {
			continue
		}
		r, base := roleX, "m"
		switch {
		case u.isTime():
			r, base = roleT, "s"
		case u.measure == length && h.columns[roleX].unit == degree:
			r = roleZ
		}
		if h.columns[r].index >= 0 && h.columns[r].unitName == "" {
			return textfile.ErrorAt(line, `this line mentions the unit %s, but the header states none; give the columns their units, there or as in %s or %s`,
				textfile.Show(name), h.flagWithUnit(r, name), h.flagWithUnit(r, base))
		}
	}
	return nil
}
