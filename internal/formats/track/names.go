package track

import (
	"regexp"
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

// flag returns the flag that chooses the role's column.
func (r role) flag() string { return [roles]string{"--time", "--id", "--x", "--y", "--z"}[r] }

// meaning is what a column's name says. Among names for one role, the lowest rank wins.
type meaning struct {
	role role
	rank int
}

// The ranks of names for the time.
const (
	rankT = iota
	rankTime
	rankTimestamp
	rankTimeWord // gps_time
	rankOccasion // recorded_at
	rankFrame
	rankFrameWord // video_frame
	rankDate
	rankDateWord // gps_date
)

// The ranks of names for the id.
const (
	rankID          = iota
	rankMoverID     // track_id
	rankSerial      // mmsi
	rankKindID      // taxi_id
	rankMover       // track
	rankKind        // taxi
	rankName        // name
	rankLabel       // vessel_name, gps_device_id
	rankJourney     // trip_id, tag_id
	rankOtherIDWord // anything_id
)

// The ranks of names for a coordinate.
const (
	rankAxis        = iota
	rankPosition    // pos_x
	rankCompass     // easting
	rankDegrees     // longitude
	rankDegreesWord // gps_lon
	rankAxisWord    // local_x
)

var (
	// movers are the general words for what moves, and kinds the particular ones.
	movers = strings.Fields("track trajectory entity object obj agent person pedestrian ped player vehicle particle")
	kinds  = strings.Fields(`individual animal bird fish pers user runner rider driver athlete traj veh van bus car taxi cab truck lorry
		tram train bike scooter ship vessel boat buoy aircraft plane flight drone uav robot unit asset device tracker`)
	// journeys may change while the thing that moves stays the same.
	journeys = strings.Fields("trip journey tag collar deployment")

	idWords    = strings.Fields("id identifier uid uuid")
	labelWords = strings.Fields("name label number num no nr ref code")
	timeWords  = strings.Fields("t time timestamp datetime ts epoch")
	lonWords   = strings.Fields("lon lng long longitude longitud")
	latWords   = strings.Fields("lat latitude latitud")

	// derived holds words that make a name mean something else, as in x_velocity or time_zone.
	derived = strings.Fields(`velocity vel speed acc accel acceleration gyro mag force rate diff delta offset gap lag headway
		duration travel total count min max error err std sd var accuracy size zone type used name`)
)

// meanings is keyed by whole names in lower case, without spaces or punctuation.
var meanings = func() map[string]meaning {
	m := map[string]meaning{}
	add := func(r role, rank int, names ...string) {
		for _, name := range names {
			m[name] = meaning{r, rank}
		}
	}
	add(roleT, rankT, "t")
	add(roleT, rankTime, "time")
	add(roleT, rankTimestamp, "timestamp", "ts", "datetime", "elapsed", "elapsedtime", "simtime", "unixtime", "seconds", "secs", "sec")
	add(roleT, rankTimeWord, "gpstime", "utctime", "localtime", "timeutc")
	add(roleT, rankOccasion, "utc", "gmt", "clock", "millis")
	add(roleT, rankFrame, "frame", "frameid", "framenumber", "framenum", "frameno", "frameindex", "frameidx")
	add(roleT, rankFrameWord, "frames", "fr", "tick", "step", "timestep")
	add(roleT, rankDate, "date")

	add(roleID, rankID, "id")
	add(roleID, rankMoverID, "uid", "uuid", "identifier")
	for _, mover := range movers {
		add(roleID, rankMoverID, mover+"id")
		add(roleID, rankMover, mover)
	}
	for _, kind := range kinds {
		add(roleID, rankKindID, kind+"id")
		add(roleID, rankKind, kind)
	}
	add(roleID, rankJourney, "trip", "journey")
	add(roleID, rankSerial, "mmsi", "sid", "icao24", "icao", "hex", "individuallocalidentifier")
	add(roleID, rankKindID, "callsign")
	add(roleID, rankName, "name")
	add(roleID, rankLabel, "imo", "imei", "vin", "plate", "registration")

	for r := roleX; r <= roleZ; r++ {
		add(r, rankAxis, r.String())
		for word := range strings.FieldsSeq("pos position coord coordinate loc location center centre world") {
			add(r, rankPosition, word+r.String(), r.String()+word)
		}
	}
	add(roleX, rankCompass, "easting")
	add(roleY, rankCompass, "northing")
	add(roleZ, rankCompass, "altitude", "elevation")
	add(roleX, rankDegrees, lonWords...)
	add(roleY, rankDegrees, latWords...)
	return m
}()

func (m meaning) isFrame() bool {
	return m.role == roleT && (m.rank == rankFrame || m.rank == rankFrameWord)
}

func (m meaning) isDate() bool { return m.role == roleT && m.rank >= rankDate }

func (m meaning) isDegrees() bool {
	return m.role >= roleX && (m.rank == rankDegrees || m.rank == rankDegreesWord)
}

// degreesRemark finds what names put in brackets after a longitude or latitude, and that leaves it in degrees.
var degreesRemark = regexp.MustCompile(`^(|dd|wgs.*|epsg.*4326|(dec\w*\W*)?(deg(rees?)?|°)?[\W_]*(n|e|north|east)?)$`)

// parseName reads a column's name, such as "Time (s)", "pos_x_cm" or "gps_lat".
// The unit is "" if the name neither states nor implies one, and may be unknown.
func parseName(name string) (m meaning, unitName string, ok bool) {
	m, unitName, ok = lookUp(name)
	switch {
	case m.isDegrees() && degreesRemark.MatchString(unitName):
		unitName = "degrees"
	case m.isFrame() && !units[unitName].isTime():
		unitName = "frames"
	}
	return m, unitName, ok
}

func lookUp(name string) (m meaning, unitName string, ok bool) {
	all := words(name)
	if m, ok = meanings[strings.Join(all, "")]; ok && !strings.ContainsAny(name, "([{") {
		return m, "", true
	}
	stem, unitName, bracketed := cutUnit(name)
	if m, ok = meanings[strings.Join(stem, "")]; !ok {
		m, ok = meaningOfWords(stem)
	}
	u, known := units[unitName]
	if ok && (bracketed || unitName == "" || u.suits(m.role) || !known && m.role != roleID) {
		return m, unitName, true
	}
	if bracketed || unitName == "" {
		return meaning{}, "", false
	}
	// The last word was no unit after all: x_min is not x in minutes.
	m, ok = meaningOfWords(all)
	return m, "", ok
}

// cutUnit splits a name into its words and what may be a unit: text in brackets or after a slash, or a last word.
func cutUnit(name string) (stem []string, unitName string, bracketed bool) {
	if i := strings.IndexAny(name, "([{/"); i >= 0 {
		return words(name[:i]), bareUnit(name[i:]), true
	}
	stem = words(name)
	last := len(stem) - 1
	switch {
	case last >= 2 && stem[last-1] == "in":
		return stem[:last-1], stem[last], false
	case last >= 1 && units[stem[last]] != unit{}:
		return stem[:last], stem[last], false
	}
	return stem, "", false
}

// meaningOfWords finds a meaning in a word of a longer name.
func meaningOfWords(name []string) (meaning, bool) {
	const mostWords = 5 // more than this is prose
	if len(name) == 0 || len(name) > mostWords {
		return meaning{}, false
	}
	has := func(list ...string) bool {
		return slices.ContainsFunc(name, func(word string) bool { return slices.Contains(list, word) })
	}
	last := name[len(name)-1]
	isID := has(idWords...)
	isLabel := isID || slices.Contains(labelWords, last)
	switch {
	case isLabel && has(journeys...):
		return meaning{roleID, rankJourney}, true
	case isLabel && (has(movers...) || has(kinds...)) && !has("type", "class", "taxon"), has("mmsi", "icao24"):
		return meaning{roleID, rankLabel}, true
	case has(derived...), has(lonWords...) && has(latWords...), has("x") && has("y"):
		return meaning{}, false
	case has(timeWords...), strings.HasSuffix(last, "timestamp"), strings.HasSuffix(last, "datetime"):
		return meaning{roleT, rankTimeWord}, true
	case has("frame"):
		return meaning{roleT, rankFrameWord}, true
	case isID:
		return meaning{roleID, rankOtherIDWord}, true
	case has("date"):
		return meaning{roleT, rankDateWord}, true
	case last == "at" && len(name) > 1:
		return meaning{roleT, rankOccasion}, true
	case has(lonWords...):
		return meaning{roleX, rankDegreesWord}, true
	case has(latWords...):
		return meaning{roleY, rankDegreesWord}, true
	case has("x", "easting"):
		return meaning{roleX, rankAxisWord}, true
	case has("y", "northing"):
		return meaning{roleY, rankAxisWord}, true
	}
	return meaning{}, false
}

// words splits at punctuation and at the humps of camel case, as in gpsTime and GPSTime, and lowers the case.
func words(s string) []string {
	var b strings.Builder
	runes := []rune(s)
	isLower := func(i int) bool { return i >= 0 && i < len(runes) && unicode.IsLower(runes[i]) }
	for i, r := range runes {
		inWord := unicode.IsLetter(r) || unicode.IsDigit(r) || r == '°' || r == '%'
		startsWord := unicode.IsUpper(r) && (isLower(i-1) || isLower(i+1) && isLower(i+2))
		if !inWord || startsWord {
			b.WriteByte(' ')
		}
		if inWord {
			b.WriteRune(unicode.ToLower(r))
		}
	}
	return strings.Fields(b.String())
}

// plainName returns a name in lower case, without spaces or punctuation.
func plainName(name string) string { return strings.Join(words(name), "") }

// swapWord returns the plain name that has one word of a name replaced, or "" if it has no such word.
func swapWord(name, old, replacement string) string {
	w := words(name)
	i := slices.Index(w, old)
	if i < 0 {
		return ""
	}
	w[i] = replacement
	return strings.Join(w, "")
}
