package value

import (
	"reflect"
	"unsafe"
)

// record matches fields by name.
func (d *Decoder) record(s *stored, t reflect.Type, label string) get {
	type step struct {
		plan   *plan
		offset uintptr
	}
	var steps []step
	fields := map[string]reflect.StructField{}
	for f := range t.Fields() {
		fields[f.Name] = f
	}
	matched := map[string]bool{}
	outerKey := d.key
	for _, saved := range s.fields {
		_, inUse := fields[saved.name]
		name := d.game.Field(s.name, saved.name, inUse)
		f, exists := fields[name]
		hasValues := d.types[saved.typ].least > 0
		next := step{plan: &plan{func(unsafe.Pointer) { d.skip(saved.typ) }}}
		switch {
		case exists && !leftOut(f) && !matched[name]:
			matched[name] = true
			d.key = s.name + "." + saved.name
			next = step{d.plan(saved.typ, f.Type, label+"."+name), f.Offset}
		case name == "" || exists && leftOut(f) || !hasValues:
			d.game.Note("%s.%s: the field is gone, and its values are dropped", label, saved.name)
		default:
			d.game.FieldGone(s.name, saved.name, name)
		}
		if hasValues {
			steps = append(steps, next)
		}
	}
	d.key = outerKey
	for f := range t.Fields() {
		if !leftOut(f) && !matched[f.Name] {
			d.game.FieldAdded(s.name, f.Name, label+"."+f.Name)
		}
	}
	return func(p unsafe.Pointer) {
		for _, s := range steps {
			s.plan.get(unsafe.Add(p, s.offset))
		}
	}
}

func (d *Decoder) array(s *stored, t reflect.Type, label string) get {
	if s.length > t.Len() {
		return nil
	}
	elem, size := d.plan(s.elem, t.Elem(), label), t.Elem().Size()
	return func(p unsafe.Pointer) { d.each(elem, p, s.length, size) }
}

// length begins a slice or a map, whose items are at least so long and take so much memory. Unless
// it is nil, the caller lowers depth after it.
func (d *Decoder) length(least int, each uintptr) (n int, isNil bool) {
	if n = d.r.Below(maxLength); n == 0 {
		return 0, true
	}
	if d.depth++; d.depth > maxDepth {
		d.r.Damaged("its slices and maps nest too deep")
	}
	return d.r.items(n-1, least, each), false
}

func (d *Decoder) slice(s *stored, t reflect.Type, label string) get {
	elem, size, least := d.plan(s.elem, t.Elem(), label), t.Elem().Size(), d.types[s.elem].least
	return func(p unsafe.Pointer) {
		v := reflect.NewAt(t, p).Elem()
		n, isNil := d.length(least, size)
		if v.SetZero(); isNil {
			return
		}
		if v.Set(reflect.MakeSlice(t, n, n)); least > 0 {
			d.each(elem, v.UnsafePointer(), n, size)
		}
		d.depth--
	}
}

func (d *Decoder) table(s *stored, t reflect.Type, label string) get {
	key, elem := d.plan(s.key, t.Key(), label), d.plan(s.elem, t.Elem(), label)
	least := min(maxLength-d.types[s.key].least, d.types[s.elem].least) + d.types[s.key].least
	slot := slotCost(t)
	return func(p unsafe.Pointer) {
		v := reflect.NewAt(t, p).Elem()
		n, isNil := d.length(least, slot)
		if v.SetZero(); isNil || !d.r.Reserve(spareSlots, slot) {
			return
		}
		v.Set(reflect.MakeMapWithSize(t, n))
		k, e := reflect.New(t.Key()), reflect.New(t.Elem())
		for i := 0; i < n && d.r.err == nil; i++ {
			k.Elem().SetZero()
			e.Elem().SetZero()
			key.get(k.UnsafePointer())
			elem.get(e.UnsafePointer())
			if v.SetMapIndex(k.Elem(), e.Elem()); v.Len() == i {
				d.r.Fail("%s: two saved keys are now the same", label)
			}
		}
		d.depth--
	}
}

func (d *Decoder) pointer(s *stored, t reflect.Type, label string) get {
	elem := d.plan(s.elem, t.Elem(), label)
	return func(p unsafe.Pointer) {
		o := pair{d.r.Below(len(d.objects) + 1), t.Elem()}
		if o.number > 0 && d.made[o] == nil && d.r.Reserve(1, o.typ.Size()+objectCost+uintptr(len(d.objects[o.number-1]))) {
			d.made[o] = reflect.New(o.typ).UnsafePointer()
			d.unread = append(d.unread, pending{d.objects[o.number-1], elem, d.made[o]})
		}
		*(*unsafe.Pointer)(p) = d.made[o]
	}
}

// skip passes over a value that today's types have no place for.
func (d *Decoder) skip(saved int) {
	switch s, r := &d.types[saved], d.r; s.kind {
	case kindByte:
		r.byte()
	case kindFloat32:
		r.fixed(4)
	case kindFloat64:
		r.fixed(8)
	case kindString, kindOpaque, kindTemplate:
		r.Bytes()
	case kindEntity:
		r.uint()
		r.uint()
	case kindStruct:
		d.skipAll(1, s.filled...)
	case kindArray:
		d.skipAll(s.length, s.elem)
	case kindSlice, kindMap:
		n, isNil := d.length(0, 0)
		if isNil {
			return
		}
		if s.kind == kindMap {
			d.skipAll(n, s.key, s.elem)
		} else {
			d.skipAll(n, s.elem)
		}
		d.depth--
	default:
		r.uint()
	}
}

// skipAll passes over n rounds of some types. It gives up on a round that takes no bytes, so its time follows the data.
func (d *Decoder) skipAll(n int, types ...int) {
	for before := -1; n > 0 && before != len(d.r.data); n-- {
		before = len(d.r.data)
		for _, t := range types {
			if d.r.err == nil && d.types[t].least > 0 {
				d.skip(t)
			}
		}
	}
}
