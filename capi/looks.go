package main

// #include "bridge.h"
import "C"

import (
	"cmp"
	"math"
	"strconv"
	"strings"

	"github.com/dunlin-net/dunlin/represent"
)

// wardrobe holds the looks of the server's templates. A template gets its parts once, as it first arrives.
type wardrobe struct {
	// looks has those that were set, "" among them.
	looks map[string]*represent.Look
	// copies are of the look "". Each template has its own, so that it can later be given another style.
	copies map[string]*represent.Look
	// bare lists the templates that arrived when there was none for them.
	bare []string
}

// Parts implements learner.Learner.
func (s *session) Parts(template string) []any {
	switch look, usual := s.looks[template], s.looks[""]; {
	case look != nil:
		return []any{look}
	case usual != nil:
		s.copies[template], _ = s.stage.NewLook(usual.Style()) // that style has passed already
		return []any{s.copies[template]}
	}
	s.bare = append(s.bare, template)
	return nil
}

func (s *session) setLook(template string, style represent.Style) (err error) {
	for _, name := range s.bare {
		if name == template || template == "" {
			return fail(C.DUNLIN_ERROR_STATE, "the template %q has arrived without a look; set its first one before the first update", name)
		}
	}
	look := cmp.Or(s.looks[template], s.copies[template])
	if look == nil {
		look, err = s.stage.NewLook(style)
	} else {
		err = look.SetStyle(style)
	}
	if err != nil {
		return err
	}
	s.looks[template] = look
	delete(s.copies, template)
	if template == "" {
		for _, other := range s.copies {
			_ = other.SetStyle(style) // it had the same style as look
		}
	}
	return nil
}

//export dunlin_set_look
func dunlin_set_look(client C.dunlin_client, template *C.const_char, look *C.const_look) C.dunlin_result {
	return with(client, func(s *session) error {
		if template == nil {
			return null("template_name")
		}
		l, err := load(look, "look")
		if err != nil {
			return err
		}
		style := represent.Style{Hysteresis: float64(l.hysteresis), Radius: float64(l.radius), DistanceOnly: l.distance_only != 0, Stationary: l.stationary != 0}
		style.Hold, err = duration(l.hold, "hold")
		if err := cmp.Or(err, unused("look", l.reserved),
			s.band(&style.High, l.high), s.band(&style.Medium, l.medium), s.band(&style.Low, l.low), s.band(&style.Off, l.off)); err != nil {
			return err
		}
		return s.setLook(strings.Clone(view(template)), style)
	})
}

func (s *session) band(to *represent.Band, b C.dunlin_band) error {
	*to = represent.Band{To: float64(b.to), Unseen: float64(b.unseen), Max: number(b.max), Light: b.light != 0}
	if b.actor_kind != 0 {
		to.Actor = strconv.FormatUint(uint64(b.actor_kind), 10)
	}
	if b.mesh != 0 {
		batch, err := s.batch(b.mesh)
		if err != nil {
			return err
		}
		to.Mesh = batch.Handle
	}
	return unused("a band", b.reserved)
}

// number keeps a count positive where an int has 32 bits.
func number(n C.uint32_t) int { return int(min(n, math.MaxInt32)) }
