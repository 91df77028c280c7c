package main

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/dunlin-net/dunlin/client"
	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/motion"
)

const csvHeader = "t,id,x,y,z\n"

// printer turns what a client draws into rows of CSV.
type printer struct {
	client *client.Client
	query  *ecs.Query2[motion.Drawn, recordedID]
	rows   []row
	text   []byte
}

type row struct {
	id uint32
	// recorded is nil unless the server is dunlin play.
	recorded *recordedID
	at       geom.Vec3
}

// compare goes by the id that is printed. Network ids are random, and would shuffle a recording's rows from run to run.
func (r row) compare(other row) int {
	return cmp.Or(cmp.Compare(r.recordedText(), other.recordedText()), cmp.Compare(r.id, other.id))
}

func (r row) recordedText() string {
	if r.recorded == nil {
		return ""
	}
	return r.recorded.Text
}

func newPrinter(c *client.Client) *printer {
	return &printer{client: c, query: ecs.NewQuery2[motion.Drawn, recordedID](c.World(), ecs.Optional[recordedID]())}
}

// frame returns the rows of the last update, in order of id. They are valid until the next call.
func (p *printer) frame() []byte {
	p.rows, p.text = p.rows[:0], p.text[:0]
	p.query.Each(func(e ecs.Entity, drawn *motion.Drawn, recorded *recordedID) {
		p.rows = append(p.rows, row{p.client.ID(e), recorded, drawn.Position})
	})
	slices.SortFunc(p.rows, row.compare)
	now := strconv.FormatFloat(p.client.Time().Now, 'f', 6, 64) + ","
	for _, r := range p.rows {
		p.text = append(p.text, now...)
		if r.recorded != nil {
			p.text = append(p.text, cell(r.recorded.Text)...)
		} else {
			p.text = strconv.AppendUint(p.text, uint64(r.id), 10)
		}
		for _, v := range [...]float64{r.at.X, r.at.Y, r.at.Z} {
			if math.Abs(v) < 0.00005 {
				v = 0 // rather than -0.0000
			}
			p.text = strconv.AppendFloat(append(p.text, ','), v, 'f', 4, 64)
		}
		p.text = append(p.text, '\n')
	}
	return p.text
}

var (
	// formula also matches what cell makes of a formula, so that two ids never become one.
	formula        = regexp.MustCompile(`^['\s]*[-=+@－＝＋＠]`)
	negativeNumber = regexp.MustCompile(`^-(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$`)
)

// cell returns a stranger's text as a cell that neither a spreadsheet nor a terminal will act on.
func cell(text string) string {
	if strings.ContainsFunc(text, commandsTerminal) {
		var b strings.Builder
		for _, c := range text {
			if commandsTerminal(c) {
				fmt.Fprintf(&b, `\x%02x`, c)
			} else {
				b.WriteRune(c)
			}
		}
		text = b.String()
	}
	if formula.MatchString(text) && !negativeNumber.MatchString(text) {
		text = "'" + text
	}
	if strings.ContainsAny(text, ",;\"\t\r\n") || text != strings.TrimSpace(text) {
		text = `"` + strings.ReplaceAll(text, `"`, `""`) + `"`
	}
	return text
}

func commandsTerminal(c rune) bool {
	return unicode.IsControl(c) && c != '\t' && c != '\r' && c != '\n'
}
