// Package wire is the byte format between server and client, as docs/reference/wire.md
// specifies it. It holds no state of a connection.
package wire

import (
	"fmt"
	"math"
	"math/bits"
	"slices"
	"time"

	"github.com/dunlin-net/dunlin/internal/protocol/codec"
)

// Version is the protocol version. Peers that differ refuse each other.
const Version = 2

// Limits of the format.
const (
	MaxBands    = 8
	MaxScopes   = 16
	MaxTickRate = 240
	// MaxTemplateName is in bytes.
	MaxTemplateName = 256
	// MaxID is the largest network id. Zero is no entity.
	MaxID = 1<<31 - 1
	// MaxTemplates is one more than the largest index of a template.
	MaxTemplates = 1 << 16
	// MaxHeld is how many entities a client holds at most.
	MaxHeld = 1 << 22
	// MaxHandle is the largest handle, by which a stream's records name an entity that its client holds. Zero is none.
	MaxHandle = 2 * MaxHeld
	// MaxSeconds is the latest server time. Twice as much still fits a time.Duration.
	MaxSeconds = 1 << 32
)

// Format is what both ends must agree on to read a frame. It does not change,
// so it is safe to share.
type Format struct {
	TickRate int `json:"tickRate"`
	// Scale is the number of position units in one unit of the game's.
	Scale  float64 `json:"scale"`
	Grains []Grain `json:"bands"`

	Types  *codec.Set `json:"-"`
	Parts  []Part     `json:"-"`
	Scopes []Scope    `json:"-"`
	// firstPart[t] is the index of type t's first part; one more entry ends the last type.
	firstPart []int
	partBits  int
}

// Grain is the precision of one band's legs, in position units.
type Grain struct {
	// Moving and Resting are the grids that legs start on. Moving is a multiple of Resting.
	Moving  int64 `json:"moving"`
	Resting int64 `json:"resting"`
	// Velocity is the step per tick at each pace but Rest.
	Velocity [Rest]int64 `json:"velocity"`
}

// A Scope is who gets a field: an audience, up to a band. Scope 0 is whoever
// holds the entity.
type Scope struct {
	To   string
	Band int
}

// A Part is those fields of one component that share a scope. It is the unit
// that a client is given or denied. A tag is one part with no fields.
type Part struct {
	Type    int
	Scope   int
	Fields  []*codec.Field
	MaxBits int
	// Editable says that it has a list, an array or a map. A client keeps the encoding of such a part, for edits.
	Editable bool
}

// maxGrid keeps the product in Phase exact in a float64.
const maxGrid = 1 << 26

// UnitsPerTolerance makes round decimal positions exact at round tolerances.
const UnitsPerTolerance = 1000

// NewFormat chooses the precision for bands with the given tolerances, nearest first.
func NewFormat(types *codec.Set, tickRate int, tolerances []float64) (*Format, error) {
	if len(tolerances) == 0 {
		return nil, errBands(0)
	}
	f := &Format{TickRate: tickRate, Scale: UnitsPerTolerance / tolerances[0]}
	for _, tolerance := range tolerances {
		units := tolerance * f.Scale
		g := Grain{Resting: int64(math.Round(units / 10))}
		g.Moving = 5 * g.Resting
		for pace, seconds := range paceSeconds {
			g.Velocity[pace] = max(1, int64(math.Round(units/(seconds*float64(tickRate)))))
		}
		f.Grains = append(f.Grains, g)
	}
	if err := f.bind(types); err != nil {
		return nil, err
	}
	return f, nil
}

// bind checks the format's numbers and divides the types into parts.
func (f *Format) bind(types *codec.Set) error {
	if err := f.check(); err != nil {
		return err
	}
	f.Types = types
	f.Scopes = []Scope{{Band: codec.AnyBand}}
	for i, t := range types.Types {
		f.firstPart = append(f.firstPart, len(f.Parts))
		if t.Kind == codec.Component || t.Kind == codec.Shared {
			f.divide(i, t)
		}
		if len(f.Scopes) > MaxScopes {
			return fmt.Errorf("%s: the schema has more than %d combinations of to= and band=", t.Name, MaxScopes-1)
		}
	}
	f.firstPart = append(f.firstPart, len(f.Parts))
	f.partBits = bits.Len(uint(max(len(f.Parts), 1) - 1))
	if len(f.Parts) > math.MaxUint16 {
		return fmt.Errorf("the schema has %d parts; the limit is %d", len(f.Parts), math.MaxUint16)
	}
	return nil
}

func (f *Format) divide(index int, t *codec.Type) {
	first := len(f.Parts)
	if len(t.Fields) == 0 {
		f.Parts = append(f.Parts, Part{Type: index})
	}
	for _, field := range t.Fields {
		scope := slices.Index(f.Scopes, Scope{field.To, field.Band})
		if scope < 0 {
			scope = len(f.Scopes)
			f.Scopes = append(f.Scopes, Scope{field.To, field.Band})
		}
		at := slices.IndexFunc(f.Parts[first:], func(p Part) bool { return p.Scope == scope })
		if at < 0 {
			at = len(f.Parts) - first
			f.Parts = append(f.Parts, Part{Type: index, Scope: scope})
		}
		p := &f.Parts[first+at]
		p.Fields = append(p.Fields, field)
		p.MaxBits += field.MaxBits
		p.Editable = p.Editable || field.HasItems
	}
}

func (f *Format) check() error {
	switch {
	case f.TickRate < 1 || f.TickRate > MaxTickRate:
		return fmt.Errorf("tick rate %d is not between 1 and %d", f.TickRate, MaxTickRate)
	case !(f.Scale >= 1e-9 && f.Scale <= 1e15):
		return fmt.Errorf("a tolerance of %g is out of range", UnitsPerTolerance/f.Scale)
	case len(f.Grains) < 1 || len(f.Grains) > MaxBands:
		return errBands(len(f.Grains))
	}
	for i, g := range f.Grains {
		steps := append([]int64{g.Moving, g.Resting}, g.Velocity[:]...)
		if slices.Min(steps) < 1 || slices.Max(steps) > maxGrid || g.Moving%g.Resting != 0 {
			return fmt.Errorf("the precision of band %d is too far from that of band 0", i)
		}
	}
	return nil
}

func errBands(n int) error { return fmt.Errorf("%d bands: there must be 1 to %d", n, MaxBands) }

// PartsOf returns the range of Parts that belongs to a type.
func (f *Format) PartsOf(typ int) (first, end int) { return f.firstPart[typ], f.firstPart[typ+1] }

// PartIn returns the first part of a scope, which stands for all of them in a Conceal.
func (f *Format) PartIn(scope int) int {
	return slices.IndexFunc(f.Parts, func(p Part) bool { return p.Scope == scope })
}

// LastTick returns the tick of MaxSeconds.
func (f *Format) LastTick() int64 { return MaxSeconds * int64(f.TickRate) }

// Seconds returns the server time of a tick.
func (f *Format) Seconds(tick int64) float64 { return float64(tick) / float64(f.TickRate) }

// Time returns the server time of a tick.
func (f *Format) Time(tick int64) time.Duration {
	rate := int64(f.TickRate)
	return time.Duration(tick/rate)*time.Second + time.Duration(tick%rate)*time.Second/time.Duration(rate)
}

// Ticks returns the whole number of ticks nearest to a span, and at least one.
func (f *Format) Ticks(d time.Duration) int64 {
	return max(1, int64(math.Round(d.Seconds()*float64(f.TickRate))))
}

// Reaches reports whether the scope's fields are sent in a band.
func (s Scope) Reaches(band int) bool { return s.Band == codec.AnyBand || band <= s.Band }
