package ecs

import (
	"errors"
	"fmt"
	"maps"
	"reflect"
)

// Builder collects the parts of a template. It is valid only during
// [Trait.Build], and not safe to share.
type Builder struct {
	sealedKeep
	world    *World
	presets  map[*component]preset
	traits   map[reflect.Type]bool
	building []reflect.Type // the traits whose Build is under way
	tooDeep  bool
	needs    []need
	errs     []error
}

type need struct{ trait, typ reflect.Type }

// Add adds parts, as given to [World.Define]. A trait is built rather than
// stored, except that a trait which adds a value of its own type stores it as a
// component.
func (b *Builder) Add(values ...any) {
	for _, v := range values {
		if t, ok := v.(*Template); ok {
			b.inherit(t)
		} else if t, ok := v.(Trait); ok && !b.isSelf(t) {
			b.build(t)
		} else if mark, ok := v.(plainMark); ok {
			b.store(mark.value, true)
		} else {
			b.store(v, false)
		}
	}
}

// Plain marks v, for [World.Define], as a component to store even if it is also a trait.
func Plain(v any) any { return plainMark{v} }

type plainMark struct{ value any }

// Require makes Define fail unless the finished template has a component, tag,
// shared value or trait of the type of each example value.
func (b *Builder) Require(values ...any) {
	for _, v := range values {
		if mark, ok := v.(shareMark); ok {
			v = mark.value
		}
		if v == nil {
			b.Fail(errors.New("requires nil"))
		} else {
			b.needs = append(b.needs, need{b.current(), reflect.TypeOf(v)})
		}
	}
}

// Fail makes Define return err, with the names of the template and the trait.
// A nil err is ignored.
func (b *Builder) Fail(err error) {
	if err == nil {
		return
	}
	if trait := b.current(); trait != nil {
		err = fmt.Errorf("trait %v: %w", trait, err)
	}
	b.errs = append(b.errs, err)
}

func (b *Builder) current() reflect.Type {
	if len(b.building) == 0 {
		return nil
	}
	return b.building[len(b.building)-1]
}

// isSelf reports whether t is the trait being built. Functions are never data,
// so one function trait can add another.
func (b *Builder) isSelf(t Trait) bool {
	typ := traitType(t)
	return typ == b.current() && typ.Kind() != reflect.Func
}

func traitType(t Trait) reflect.Type {
	typ := reflect.TypeOf(t)
	if typ.Kind() == reflect.Pointer {
		return typ.Elem()
	}
	return typ
}

func (b *Builder) build(t Trait) {
	if v := reflect.ValueOf(t); (v.Kind() == reflect.Pointer || v.Kind() == reflect.Func) && v.IsNil() {
		b.Fail(fmt.Errorf("the trait %T is nil", t))
		return
	}
	if len(b.building) == maxNesting {
		b.tooDeep = true
		b.Fail(fmt.Errorf("adds %T, and traits that add each other never end", t))
	}
	if b.tooDeep {
		return
	}
	b.traits[traitType(t)] = true
	b.building = append(b.building, traitType(t))
	t.Build(b)
	pop(&b.building)
}

func (b *Builder) inherit(t *Template) {
	switch {
	case t == nil:
		b.Fail(errors.New("inherits from a nil template"))
	case t.world != b.world:
		b.Fail(fmt.Errorf("inherits from %q, which belongs to another world", t.name))
	default:
		maps.Copy(b.traits, t.traits)
		for _, p := range t.defaults {
			b.presets[p.component] = p
		}
	}
}

func (b *Builder) store(v any, plain bool) {
	x, err := b.world.resolve(v)
	if err == nil {
		err = x.check(x.wants())
	}
	if _, built := v.(Trait); err == nil && x.isTrait && x.shared == nil && !built && !plain && !b.traits[x.typ] {
		err = fmt.Errorf("only a pointer to %v is a trait: pass its address", x.typ)
	}
	if err != nil {
		b.Fail(err)
		return
	}
	if old, ok := b.presets[x.component]; ok && old.wants() != x.wants() {
		b.Fail(fmt.Errorf("%v is given both as a component and as a shared value", x.typ))
	}
	if x.shared != nil {
		b.presets[x.component] = preset{x.part, x.shared.value}
		return
	}
	value := reflect.New(x.typ)
	value.Elem().Set(reflect.ValueOf(v))
	if err := unalias(value.Elem(), 0); err != nil {
		b.Fail(fmt.Errorf("%v: %w", x.typ, err))
	}
	b.presets[x.component] = preset{x.part, value.UnsafePointer()}
}

func (b *Builder) checkNeeds() {
	for _, n := range b.needs {
		if _, ok := b.presets[b.world.component(n.typ)]; !ok && !b.traits[n.typ] {
			b.Fail(fmt.Errorf("trait %v requires %v, which the template lacks", n.trait, n.typ))
		}
	}
}
