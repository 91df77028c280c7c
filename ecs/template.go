package ecs

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"
	"unsafe"
)

// Template is a named set of components, tags and shared values to spawn
// entities from. It belongs to one world, and is safe to read from any goroutine.
type Template struct {
	world    *World
	name     string
	number   uint16
	defaults []preset              // in order of ID
	traits   map[reflect.Type]bool // all that went into it
	table    *table                // found by the first spawn, since a loop may be under way in Define
}

// preset is one part of a template with its value.
type preset struct {
	part
	value unsafe.Pointer
}

// Trait is a reusable piece of a template, such as "can move".
type Trait interface {
	// Build adds what the trait brings and requires what it needs.
	Build(b *Builder)
}

// Define makes a template from components, tags, results of [Share], traits
// and other templates, whose parts it inherits. Of two parts of one type, the
// later wins. Each entity gets its own copy of the slices and maps in the
// defaults; what lies behind a pointer or an interface is not copied.
//
// A trait that adds a value of its own type stores that value as a component. Pass
// a trait by address if its Build takes a pointer. What traits require is checked on
// the finished template, and the error names the template, the trait and what is missing.
func (w *World) Define(name string, parts ...any) (*Template, error) {
	w.mustBeThawed("Define")
	if name == "" {
		return nil, errors.New("ecs: a template needs a name")
	}
	b := &Builder{sealedKeep: w.sealedKeep, world: w, presets: map[*component]preset{}, traits: map[reflect.Type]bool{}}
	b.Add(parts...)
	b.checkNeeds()
	if w.templates[name] != nil {
		b.Fail(errors.New("already defined"))
	}
	if len(w.numbered) > math.MaxUint16 {
		b.Fail(errors.New("a world has room for 65,535 templates"))
	}
	if len(b.errs) > 0 {
		return nil, fmt.Errorf("ecs: template %q: %w", name, errors.Join(b.errs...))
	}

	t := &Template{world: w, name: name, number: uint16(len(w.numbered)), traits: b.traits}
	t.defaults = slices.SortedFunc(maps.Values(b.presets), func(p, q preset) int { return cmp.Compare(p.id, q.id) })
	for _, p := range t.defaults {
		must(p.claim(p.wants()))
		if p.declared = true; p.shared != nil {
			p.shared.pinned = true
		}
	}
	w.templates[name], w.numbered = t, append(w.numbered, t)
	return t, nil
}

// Template returns the template of that name, or nil.
func (w *World) Template(name string) *Template { return w.templates[name] }

// TemplateOf returns the template that e was spawned from, or nil if it had none or is dead.
func (w *World) TemplateOf(e Entity) *Template {
	if !w.Alive(e) {
		return nil
	}
	return w.numbered[w.origins[e.index]]
}

// Name returns the name that the template was defined with.
func (t *Template) Name() string { return t.name }

// Value returns the template's default or shared value of a type, or nil if it
// has none. The value must not be changed.
func (t *Template) Value(id ID) unsafe.Pointer {
	for _, p := range t.defaults {
		if p.id == id {
			return p.value
		}
	}
	return nil
}

func (w *World) mustOwn(t *Template) {
	if t != nil && t.world != w {
		panic(fmt.Sprintf("ecs: template %q belongs to another world", t.name))
	}
}

// home returns the table of the entities that are spawned without extra values.
func (t *Template) home() *table {
	if t.table == nil {
		parts := make([]part, len(t.defaults))
		for i, p := range t.defaults {
			parts[i] = p.part
		}
		t.table = t.world.table(parts)
		t.table.pinned = true
	}
	return t.table
}

// fill writes the defaults of t, which may be nil, to a new row.
func (t *Template) fill(at place) {
	if t == nil {
		return
	}
	for i := range t.defaults {
		if p := &t.defaults[i]; p.shared == nil && p.size > 0 {
			p.copyTo(p.cell(at))
		}
	}
}

func (p *preset) copyTo(dst unsafe.Pointer) {
	p.copy(dst, p.value)
	if p.aliases {
		must(unalias(p.component.value(dst), 0))
	}
}

// origin returns the number of t, or 0 if it is nil.
func (t *Template) origin() uint16 {
	if t == nil {
		return 0
	}
	return t.number
}
