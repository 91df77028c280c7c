package track

import (
	"regexp"
	"strconv"
	"strings"
	"time"
)

// timeForm is a way to write a time. Different forms have no common origin.
type timeForm string

const (
	asNumber timeForm = "a number"
	asClock  timeForm = "a time of day"
	asZoned  timeForm = "a date with a time zone"
	asLocal  timeForm = "a date without a time zone"
)

const dayLength = 24 * time.Hour

// dateTime is a cell taken apart. Its day stays text, since only the whole file can say what 01/02/2024 means.
type dateTime struct {
	day string // empty for a time of day
	// clock counts from the day's midnight, in UTC if the cell has a known zone.
	clock time.Duration
	// precision is the smallest part that is written, fractions aside.
	precision time.Duration
	hasAMPM   bool
	form      timeForm
}

// clockPatterns find the time of day. Their groups are the text before it, the hour, the minute,
// the second, its fraction, and the text after it.
var clockPatterns = []*regexp.Regexp{
	regexp.MustCompile(`^(\d{8}|\d{4}-\d\d-\d\d)[T _-]?(\d\d)(?:(\d\d)(?:(\d\d)(?:[.,](\d+))?)?)?(|[Z +].*|-[\d:]+)$`), // 20240501T120000
	regexp.MustCompile(`^(|.*?\D)(\d\d?):(\d\d?)(?::(\d\d?)(?:[.,:](\d+))?)?(|\D.*)$`),                                 // 12:00:00
	regexp.MustCompile(`^(.+?[T _])(\d\d?)[.-](\d\d)[.-](\d\d)(?:[.,](\d+))?(|\D.*)$`),                                 // 12.00.00
}

// afterClock has the groups A or P, an offset's sign, hours and minutes, a zone's name, and the rest of the date.
var afterClock = regexp.MustCompile(`^ *(?:([AP])\.? ?M\b\.?)? *(?:(?:GMT|UTC)? ?([+-])(\d\d?)(?::?(\d\d))?)? *([A-Z][A-Z/_]*)? *(?:\(.*\)|\[.*\])?(|[ ,]*\d.*)$`)

// typography undoes what locales and editors do to a date.
var typography = strings.NewReplacer("\u00a0", " ", "\u202f", " ", "\u2212", "-", "–", "-")

// parseDateTime reads a date, a time of day, or both. It does not check the day.
func parseDateTime(cell string) (dateTime, bool) {
	const longest = 100
	if len(cell) > longest {
		return dateTime{}, false
	}
	cell = strings.ToUpper(typography.Replace(cell))
	for _, pattern := range clockPatterns {
		if groups := pattern.FindStringSubmatch(cell); groups != nil {
			return fromClockGroups(groups)
		}
	}
	return dateTime{day: cell, precision: dayLength, form: asLocal}, cell != ""
}

func fromClockGroups(groups []string) (dateTime, bool) {
	d := dateTime{day: groups[1], precision: time.Second, form: asLocal}
	hour := digits(groups[2])
	minute := digits(groups[3])
	second := digits(groups[4])
	nanos := digits((groups[5] + "000000000")[:9])
	switch {
	case groups[3] == "":
		d.precision = time.Hour
	case groups[4] == "":
		d.precision = time.Minute
	}

	if groups[6] != "" {
		after := afterClock.FindStringSubmatch(groups[6])
		if after == nil || !d.setZone(after[2], after[3], after[4], after[5]) {
			return d, false
		}
		d.day = strings.TrimSpace(d.day + " " + after[6])
		if d.hasAMPM = after[1] != ""; d.hasAMPM {
			if hour > 12 {
				return d, false
			}
			hour %= 12
		}
		if after[1] == "P" {
			hour += 12
		}
	}
	// Timetables count on past 24:00, and a leap second is the 60th.
	d.clock += time.Duration((hour*60+minute)*60+second)*time.Second + time.Duration(nanos)
	return d, minute < 60 && second <= 60 && (hour < 48 || d.day == "")
}

// setZone applies an offset or, failing that, a zone's name.
func (d *dateTime) setZone(sign, hours, minutes, name string) bool {
	offset := time.Duration(digits(hours)*60+digits(minutes)) * time.Minute
	known, isKnown := zoneHours[name]
	switch {
	case sign == "+":
		d.clock -= offset
		d.form = asZoned
	case sign == "-":
		d.clock += offset
		d.form = asZoned
	case isKnown:
		d.clock -= time.Duration(known) * time.Hour
		d.form = asZoned
	case name == "CDT":
		// CST alone may be China's, so it has no offset, and its summer time counts from it.
		d.clock -= time.Hour
		d.form = inZone("CST")
	case name != "":
		// Only differences between times count, so any zone will do that all rows share.
		d.form = inZone(name)
	}
	return offset <= 14*time.Hour && digits(minutes) < 60
}

func inZone(name string) timeForm { return timeForm("a date in the zone " + name) }

// zoneHours holds the names that files mix: those of UTC, and those of zones with summer time.
var zoneHours = map[string]int{
	"Z": 0, "UT": 0, "UTC": 0, "GMT": 0, "BST": 1,
	"WET": 0, "WEST": 1,
	"CET": 1, "CEST": 2,
	"EET": 2, "EEST": 3,
	"AEST": 10, "AEDT": 11,
	"NZST": 12, "NZDT": 13,
	"EST": -5, "EDT": -4,
	"MST": -7, "MDT": -6,
	"PST": -8, "PDT": -7,
	"AKST": -9, "AKDT": -8,
}

// digits returns the value of a few digits, and 0 for none.
func digits(s string) int {
	if s == "" {
		return 0
	}
	n, _ := strconv.Atoi(s) // a pattern has checked them
	return n
}

// isDateTime reports whether a cell is a date or a time of day.
func isDateTime(cell string) bool {
	d, ok := parseDateTime(cell)
	return ok && (d.day == "" || parseDay(d.day) != readings{})
}
