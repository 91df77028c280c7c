package codec

import (
	"encoding"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/geom"
)

// Declare builds the table for a Go type. An error names the type and the field at fault.
func Declare(name string, kind Kind, t reflect.Type, formerNames ...string) (*Type, error) {
	if name == "" {
		return nil, fmt.Errorf("%s has no name; give it one with Named", t)
	}
	members := []member{{name: "Value", goType: t, tag: tag{}}}
	var outer reflect.Type // stays nil if t is its own only field
	if t.Kind() == reflect.Struct && !isQuat(t) && !isEntity(t) {
		outer = t
		var err error
		if members, err = membersOf(t, name); err != nil {
			if isHook(t) {
				err = fmt.Errorf("%w (to use its own encoding, make it a field of a struct, with len=)", err)
			}
			return nil, err
		}
	} else if t.Kind() == reflect.String || t.Kind() == reflect.Slice || t.Kind() == reflect.Map || isHook(t) {
		return nil, fmt.Errorf("%s needs len=, so make it a field of a struct", name)
	}
	fields := make([]*Field, len(members))
	for i, m := range members {
		f, path := &Field{Band: AnyBand}, name+"."+m.name
		var err error
		if kind == Component {
			f.To = m.tag.take("to")
			if f.Band, err = m.tag.band(); err != nil {
				return nil, at(path, err)
			}
		}
		if f.value, err = m.build(path, []reflect.Type{outer}); err != nil {
			return nil, err
		}
		fields[i] = f
	}
	return newType(Names{name, formerNames}, kind, t, fields)
}

// at names the place of an error, if there is one.
func at(path string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", path, err)
}

// member is a replicated field of a struct.
type member struct {
	name   string
	goType reflect.Type
	offset uintptr
	tag    tag
}

// membersOf lists a struct's replicated fields. An embedded struct without a tag gives its own, as in Go.
func membersOf(t reflect.Type, path string) ([]member, error) {
	var members []member
	for f := range t.Fields() {
		text, err := tagText(f)
		embedded := f.Anonymous && f.Type.Kind() == reflect.Struct
		switch {
		case err != nil:
		case text == "-", f.Name == "_" && text == "", f.Type.Size() == 0 && text == "":
		case embedded && text == "" && !isQuat(f.Type) && !isEntity(f.Type) && !isVector(f.Type) && !isHook(f.Type):
			promoted, err := membersOf(f.Type, path+"."+f.Name)
			if err != nil {
				return nil, err
			}
			for _, m := range promoted {
				m.offset += f.Offset
				members = append(members, m)
			}
		case !f.IsExported() && !embedded:
			err = errors.New(`is unexported; export it to replicate it, or tag it net:"-" to keep it local`)
		default:
			m := member{name: f.Name, goType: f.Type, offset: f.Offset}
			m.tag, err = parseTag(text)
			members = append(members, m)
		}
		if err != nil {
			return nil, at(path+"."+f.Name, err)
		}
	}
	return members, nil
}

func (m member) build(path string, outer []reflect.Type) (*node, error) {
	names := Names{m.name, m.tag.list("was")}
	n, err := build(m.goType, m.tag, path, outer)
	if err != nil {
		return nil, err
	}
	n.Names, n.offset = names, m.offset
	return n, at(path, m.tag.leftover(n))
}

// build returns the node for a type that lies within the outer ones, and takes from tg the keys that it uses.
func build(t reflect.Type, tg tag, path string, outer []reflect.Type) (*node, error) {
	if len(outer) > maxDepth {
		return nil, at(path, errTooDeep)
	}
	n := &node{goType: t, size: t.Size()}
	if err := n.chooseForm(tg); err != nil {
		return nil, at(path, err)
	}
	if n.Type == "struct" || n.Type == "list" || n.Type == "array" || n.Type == "map" {
		if slices.Contains(outer, t) {
			return nil, at(path, fmt.Errorf("%s contains itself", t))
		}
		if err := n.buildParts(tg, path, append(outer, t)); err != nil {
			return nil, err
		}
	} else if err := n.takeDefault(tg); err != nil {
		return nil, at(path, err)
	}
	return n, at(path, n.prepare())
}

func (n *node) buildParts(tg tag, path string, outer []reflect.Type) (err error) {
	switch n.Type {
	case "map":
		n.Of, err = buildEntry(n.goType, tg, path, outer)
		return err
	case "list", "array":
		n.Of, err = build(n.goType.Elem(), tg, path, outer)
		return err
	}
	members, err := membersOf(n.goType, path)
	if err != nil {
		return err
	}
	if isVector(n.goType) { // its tag applies to each axis
		for i := range members {
			members[i].tag = maps.Clone(tg)
		}
		clear(tg)
	}
	total := 0
	for _, m := range members {
		f, err := m.build(path+"."+m.name, outer)
		if err != nil {
			return err
		}
		n.Fields = append(n.Fields, f)
		if total += f.maxBits; total > maxValueBits {
			break // prepare refuses it
		}
	}
	return nil
}

// isQuat does not accept look-alikes: four floats need not be a rotation.
func isQuat(t reflect.Type) bool { return t == reflect.TypeFor[geom.Quat]() }

func isEntity(t reflect.Type) bool { return convertible[ecs.Entity](t) }

func isVector(t reflect.Type) bool {
	if !convertible[geom.Vec2](t) && !convertible[geom.Vec3](t) {
		return false
	}
	for f := range t.Fields() {
		if _, tagged := f.Tag.Lookup("net"); tagged {
			return false
		}
	}
	return true
}

func convertible[T any](t reflect.Type) bool {
	return t.Kind() == reflect.Struct && t.ConvertibleTo(reflect.TypeFor[T]())
}

// isHook reports whether t has its own encoding. Methods that a struct may have from a type that
// it embeds do not count, because they would leave out its other fields.
func isHook(t reflect.Type) bool {
	if t.Kind() == reflect.Struct {
		for f := range t.Fields() {
			if f.Anonymous && (marshals(f.Type) || marshals(reflect.PointerTo(f.Type))) {
				return false
			}
		}
	}
	p := reflect.PointerTo(t)
	return marshals(p) && p.Implements(reflect.TypeFor[encoding.BinaryUnmarshaler]())
}

func marshals(t reflect.Type) bool {
	return t.Implements(reflect.TypeFor[encoding.BinaryAppender]()) ||
		t.Implements(reflect.TypeFor[encoding.BinaryMarshaler]())
}
