package track

import (
	"fmt"
	"strings"
	"time"

	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/internal/formats/textfile"
)

// notes are sentences on how a file was read.
type notes []string

func (n *notes) add(format string, args ...any) { *n = append(*n, fmt.Sprintf(format, args...)) }

// columns says which were chosen, unless they are plainly t, id, x, y and z.
func (n *notes) columns(t *table) {
	var parts []string
	plain := true
	for r, c := range t.columns {
		if c.index < 0 {
			continue
		}
		part := fmt.Sprintf("%s is %s", role(r), t.show(role(r)))
		detail := ""
		if role(r) == roleT {
			detail = t.timeDetail()
		}
		parts = append(parts, part+detail)
		plain = plain && detail == "" && plainName(t.names[c.index]) == role(r).String()
	}
	if !plain {
		n.add("%s", strings.Join(parts, ", "))
	}
}

func (t *table) timeDetail() string {
	switch {
	case t.times.usesDate:
		return " on the day in " + textfile.Show(t.names[t.dates[0]])
	case t.times.unixUnit != "":
		return " in " + t.times.unixUnit + " since 1970"
	case t.fps != 0:
		return fmt.Sprintf(" at %g frames a second", t.fps)
	}
	return ""
}

func (n *notes) projection(p geom.Projection, reach float64) {
	const promised = 0.005
	origin := fmt.Sprintf("degrees are projected to metres east and north of longitude %g, latitude %g", p.Origin.Lon, p.Origin.Lat)
	switch wrong := p.Distortion(reach); {
	case wrong <= promised:
		n.add("%s; distances are true to 0.5%%", origin)
	case wrong < 1:
		n.add("%s; rows lie up to %.0f km from there, where distances may be wrong by %.1f%%; within 800 km they are true to 0.5%%", origin, reach/1000, 100*wrong)
	default:
		n.add("%s; rows lie up to %.0f km from there, where distances may be wrong by 100%% or more; within 800 km they are true to 0.5%%", origin, reach/1000)
	}
}

func (n *notes) sharing(t *table, rows int, step int64, newestFirst bool) {
	span := time.Duration(step).String()
	if t.fps != 0 {
		span = time.Duration(float64(step) / t.fps).String()
	}
	order := "in file order"
	if newestFirst {
		order = "from the last to the first, as the file has the newest first"
	}
	n.add("%d rows share a time stamp with another of their id, and are spread over its %s %s", rows, span, order)
}

// count says of how many rows something holds, in the singular or the plural, unless of none.
func (n *notes) count(rows int, one, several string) {
	switch {
	case rows == 1:
		n.add("1 row %s", one)
	case rows > 1:
		n.add("%d rows %s", rows, several)
	}
}
