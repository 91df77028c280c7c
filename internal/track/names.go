package track

import (
	"slices"
	"strings"
	"unicode"
)

// role is what a column means.
type role int

const (
	roleT role = iota
	roleID
	roleX
	roleY
	roleZ
	roles
)

func (r role) String() string { return [roles]string{"t", "id", "x", "y", "z"}[r] }

// meaning is what a column's name says. Among names for one role, the lowest rank wins.
type meaning struct {
	role role
	rank int
}

// meanings is keyed by names in lower case, without spaces or punctuation.
var meanings = func() map[string]meaning {
	m := map[string]meaning{}
	add := func(r role, rank int, names ...string) {
		for _, name := range names {
			m[name] = meaning{r, rank}
		}
	}
	for r := range roles {
		add(r, 0, r.String())
	}
	add(roleT, 1, "time")
	add(roleT, 2, "timestamp", "ts", "datetime", "elapsed", "elapsedtime", "simtime", "unixtime", "seconds", "secs", "sec")
	for _, thing := range strings.Fields("track trajectory entity object obj agent person pedestrian ped player vehicle particle") {
		add(roleID, 1, thing+"id")
		add(roleID, 2, thing)
	}
	add(roleID, 1, "uid", "uuid", "identifier")
	add(roleID, 3, "name")
	for r := roleX; r <= roleZ; r++ {
		for _, word := range strings.Fields("pos position coord coordinate loc location center centre world") {
			add(r, 1, word+r.String(), r.String()+word)
		}
	}
	add(roleX, 2, "easting")
	add(roleY, 2, "northing")
	add(roleZ, 2, "altitude", "elevation")
	return m
}()

// unit is factor × 10^power seconds or metres. A factor of 0 marks a unit that cannot be converted.
type unit struct {
	isTime bool
	factor float64
	power  int
}

var (
	second = unit{isTime: true, factor: 1}
	metre  = unit{factor: 1}
)

func (u unit) isBase() bool { return u == second || u == metre }

var units = func() map[string]unit {
	m := map[string]unit{}
	for names, u := range map[string]unit{
		"s sec secs second seconds":                    second,
		"ms msec millis millisecond milliseconds":      {true, 1, -3},
		"us µs μs usec microsecond microseconds":       {true, 1, -6},
		"ns nsec nanos nanosecond nanoseconds":         {true, 1, -9},
		"min mins minute minutes":                      {true, 60, 0},
		"h hr hrs hour hours":                          {true, 3600, 0},
		"frame frames tick ticks step steps days":      {true, 0, 0},
		"m metre metres meter meters":                  metre,
		"km kilometre kilometres kilometer kilometers": {false, 1, 3},
		"dm": {false, 1, -1},
		"cm centimetre centimetres centimeter centimeters": {false, 1, -2},
		"mm millimetre millimetres millimeter millimeters": {false, 1, -3},
		"in inch inches":    {false, 0.0254, 0},
		"ft foot feet":      {false, 0.3048, 0},
		"yd yds yard yards": {false, 0.9144, 0},
		"px pixel pixels deg degree degrees ° % nm": {false, 0, 0},
		"um µm μm microns mi miles":                 {false, 0, 0},
	} {
		for name := range strings.FieldsSeq(names) {
			m[name] = u
		}
	}
	return m
}()

// parseName reads a column's name, such as "Time (s)", "pos_x_cm" or "x/m".
// The unit is "" if the name states none, and may be unknown.
func parseName(name string) (m meaning, unitName string, ok bool) {
	if i := strings.IndexAny(name, "([{/"); i >= 0 {
		name, unitName = name[:i], bareUnit(name[i:])
	}
	w := words(name)
	if m, ok = meanings[strings.Join(w, "")]; ok || len(w) < 2 || unitName != "" {
		return m, unitName, ok
	}
	w, unitName = w[:len(w)-1], w[len(w)-1]
	u, known := units[unitName]
	if !known && w[len(w)-1] != "in" {
		return m, "", false
	}
	m, ok = meanings[strings.Join(slices.DeleteFunc(w, func(s string) bool { return s == "in" }), "")]
	// x_min is a column of its own, not x in minutes.
	return m, unitName, ok && m.role != roleID && (!known || u.isTime == (m.role == roleT))
}

// bareUnit strips brackets from a unit, and returns "" for a dash that stands for none.
func bareUnit(s string) string {
	return strings.TrimPrefix(strings.ToLower(strings.Trim(s, "()[]{}/-–. \n")), "in ")
}

// words splits at punctuation and at the humps of camel case, and lowers the case.
func words(s string) []string {
	var b strings.Builder
	var last rune
	for _, r := range s {
		inWord := unicode.IsLetter(r) || unicode.IsDigit(r) || r == '°' || r == '%'
		if !inWord || unicode.IsUpper(r) && unicode.IsLower(last) {
			b.WriteByte(' ')
		}
		if inWord {
			b.WriteRune(unicode.ToLower(r))
		}
		last = r
	}
	return strings.Fields(b.String())
}
