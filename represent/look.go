package represent

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/lod"
)

const bands = lod.LevelOff + 1

// Band says how far a band reaches and what it shows: an actor, a mesh or, with neither, nothing.
type Band struct {
	// To is the distance at which the band ends. Zero leaves the band out.
	To float64
	// Unseen is where it ends out of view. Zero means To, or a later band's Unseen if that is nearer.
	Unseen float64
	// Max is how many entities of the look it holds, exactly. The least significant
	// of the others move to the next band. Zero means no limit.
	Max int

	// Actor is the kind of actor to ask the host for, and Light whether to enable it in its
	// light form. Between bands that name the same kind, an entity keeps its actor.
	Actor string
	Light bool
	// Mesh is the description, static or skinned, to draw instances of. Beside an Actor it stands in
	// while there is no actor; if it is zero there, the next band that has a mesh lends its own.
	Mesh Handle
}

// Style is all that decides how the entities of a look are shown.
type Style struct {
	High, Medium, Low Band
	// Off has no end, so only what it shows can be set.
	Off Band

	// Hysteresis is the share of a band's distance by which an entity has to pass its end,
	// and Hold how long it has to stay out, before it drops to a farther band. Zero means
	// 0.1 and a second, and less than zero none. Moving to a nearer band never waits.
	Hysteresis float64
	Hold       time.Duration

	// Radius is that of a sphere round the entity's position that holds its picture, at a scale of 1.
	Radius float64
	// DistanceOnly skips the frustum: all entities count as in view.
	DistanceOnly bool
	// Stationary entities are passed over while they and the viewers rest. See Scene.Wake.
	Stationary bool
}

func (s *Style) bands() [bands]Band { return [...]Band{s.High, s.Medium, s.Low, s.Off} }

// Look is the trait that gives a template a Style. An entity is shown while it has motion.Drawn,
// which on a client it may get only after it is spawned.
type Look struct {
	scene *Scene
	style Style

	bands   [bands]Band
	ladders [2]ladder
	// stretch is the factor by which hysteresis lengthens a band for those in it.
	stretch float64
	hold    float64
	// lender is the band whose mesh each band draws.
	lender [bands]lod.Level
	// contenders are those who want a band that has a Max, while BandSystem runs.
	contenders [lod.LevelOff][]contender
}

// wears is the shared value by which entities of one look sit in the same chunks.
type wears struct{ look *Look }

// NewLook returns a look for templates of the scene's world.
func (s *Scene) NewLook(style Style) (*Look, error) {
	l := &Look{scene: s, style: style}
	if err := l.SetStyle(style); err != nil {
		return nil, err
	}
	s.looks = append(s.looks, l)
	return l, nil
}

// Build implements ecs.Trait.
func (l *Look) Build(b *ecs.Builder) {
	if l.scene == nil {
		b.Fail(errors.New("a Look has to come from Scene.NewLook"))
	}
	b.Add(ecs.Share(wears{l}), Detail{Distance: never}, state{leaveAt: never}, trail{}, lod.Off{})
	if l.style.Stationary {
		b.Add(rested{})
	}
}

// Style returns the style as it was last set.
func (l *Look) Style() Style { return l.style }

// SetStyle changes the style for all entities of the look. Anything but Stationary may
// change. After an error the style is as it was.
func (l *Look) SetStyle(style Style) error {
	if err := l.check(&style); err != nil {
		return fmt.Errorf("represent: style: %w", err)
	}
	l.style, l.bands = style, style.bands()
	l.stretch, l.hold = 1+orDefault(style.Hysteresis, 0.1), orDefault(style.Hold, time.Second).Seconds()

	var ends [2][lod.LevelOff]float64
	limit := never
	for i := len(ends[seen]) - 1; i >= 0; i-- {
		if b := l.bands[i]; b.To > 0 {
			limit = min(limit, cmp.Or(b.Unseen, b.To))
			ends[seen][i], ends[unseen][i] = b.To, limit
		}
	}
	l.ladders[seen], l.ladders[unseen] = newLadder(ends[seen]), newLadder(ends[unseen])
	for level := range bands {
		l.lender[level] = l.findLender(level)
	}
	if style.Stationary {
		l.scene.Wake()
	}
	return nil
}

// findLender looks outwards first, since the meshes there are the cheaper ones.
func (l *Look) findLender(level lod.Level) lod.Level {
	if l.bands[level].Actor == "" {
		return level
	}
	for i := level; i < bands; i++ {
		if l.bands[i].Mesh != 0 {
			return i
		}
	}
	for i := level; i > 0; i-- {
		if l.bands[i-1].Mesh != 0 {
			return i - 1
		}
	}
	return level
}

// uses reports whether entities can be in a band.
func (l *Look) uses(level lod.Level) bool { return level == lod.LevelOff || l.bands[level].To > 0 }

func (l *Look) check(s *Style) error {
	switch {
	case s.Stationary != l.style.Stationary:
		return errors.New("a look cannot change whether it is Stationary")
	case !finite(s.Hysteresis, s.Radius) || s.Radius < 0:
		return fmt.Errorf("its Hysteresis is %v and its Radius %v, but both must be finite, and Radius not negative", s.Hysteresis, s.Radius)
	}
	var before Band
	for i, b := range s.bands() {
		level, fault := lod.Level(i), ""
		switch {
		case level == lod.LevelOff && (b.To != 0 || b.Unseen != 0 || b.Max != 0):
			fault = "it has no end, so To, Unseen and Max must be zero"
		case level != lod.LevelOff && b.To == 0 && b != Band{}:
			fault = "To is zero, so no entity would get there"
		case !finite(b.To) || b.To != 0 && b.To <= before.To:
			fault = "To must be finite, positive and beyond that of the band before"
		case b.Unseen != 0 && !(b.Unseen >= before.Unseen && b.Unseen <= b.To):
			fault = "Unseen must be positive, at most To, and at least that of the band before"
		case b.Unseen != 0 && s.DistanceOnly:
			fault = "Unseen has no meaning with DistanceOnly"
		case b.Max < 0:
			fault = "Max must not be negative"
		case b.Light && b.Actor == "":
			fault = "Light needs an Actor"
		case !l.scene.knows(b.Mesh):
			fault = "Mesh is not a handle of this scene"
		default:
			before.To, before.Unseen = max(before.To, b.To), max(before.Unseen, b.Unseen)
			continue
		}
		return fmt.Errorf("band %v, %+v: %s", level, b, fault)
	}
	return nil
}
