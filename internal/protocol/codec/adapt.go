package codec

import (
	"fmt"
	"reflect"
	"unsafe"

	"github.com/dunlin-net/dunlin/internal/protocol/bitio"
)

// Adapt returns a server's set with the Go types of s, a client's: it encodes and decodes the server's forms, from
// and to the client's memory. Types that the client lacks have no Go type. An error names the conflicts.
//
// onClamp is told the path of each value that the other side cannot hold, on the goroutine that codes it.
func (s *Set) Adapt(server *Set, onClamp func(path string)) (*Set, error) {
	if err := conflicts(s.Differences(server)); err != nil {
		return nil, err
	}
	adapted := &Set{Types: make([]*Type, len(server.Types)), index: map[reflect.Type]int{}}
	for i, place := range match(s.Types, server.Types) {
		if place < 0 {
			continue
		}
		t := adaptType(s.Types[i], server.Types[place], onClamp)
		if most := t.asStruct().mostHeap(); most > max(maxAdaptedHeap, s.Types[i].asStruct().mostHeap()) {
			return nil, fmt.Errorf("the schemas conflict: %s: with the server's lengths, one value could take %.0f MiB on the client", t.Name, most/(1<<20))
		}
		adapted.Types[place] = t
		adapted.index[t.Go] = place
	}
	for place, sent := range server.Types {
		if adapted.Types[place] == nil {
			unknown := *sent
			unknown.Go = nil
			adapted.Types[place] = &unknown
		}
		if sent.Kind == Input {
			adapted.Input = adapted.Types[place]
		}
	}
	return adapted, nil
}

// maxAdaptedHeap is in bytes. A server's lengths take the place of the client's, so nothing else bounds what one value takes.
const maxAdaptedHeap = 256 << 20

// mostHeap returns the most memory that a value's slices and maps can take.
func (n *node) mostHeap() (bytes float64) {
	for _, f := range n.Fields {
		bytes += f.mostHeap()
	}
	if n.Of != nil {
		bytes += float64(n.Len) * (float64(n.Of.size) + n.Of.mostHeap())
	}
	return bytes
}

// adaptation is what a node needs that has a server's form and a client's Go type.
type adaptation struct {
	// own is the client's node, or nil if it lacks the value. sent is the server's.
	own, sent *node
	// lacking are the fields of a struct that only the client has.
	lacking []*node
	path    string
	onClamp func(path string)
}

func adaptType(own, sent *Type, onClamp func(string)) *Type {
	t := *sent
	t.Go, t.Kind, t.Flat = own.Go, own.Kind, own.Flat
	all := adapt(own.asStruct(), sent.asStruct(), own.Name, onClamp)
	t.lacking = all.adapted.lacking
	t.Differs = all.differs
	t.Fields = make([]*Field, len(sent.Fields))
	for i, f := range sent.Fields {
		field := *f
		field.value = all.Fields[i]
		t.Fields[i] = &field
	}
	return &t
}

func (t *Type) asStruct() *node {
	n := &node{form: form{Type: "struct"}, op: opStruct}
	for _, f := range t.Fields {
		n.Fields = append(n.Fields, f.value)
	}
	return n
}

// adapt joins two nodes that do not conflict.
func adapt(own, sent *node, path string, onClamp func(string)) *node {
	n := *sent
	n.adapted = &adaptation{own: own, sent: sent, path: path, onClamp: onClamp}
	n.goType, n.offset, n.size = own.goType, own.offset, own.size
	n.hasHeap, n.entryLists = own.hasHeap, own.entryLists
	n.differs = !reflect.DeepEqual(own.form, sent.form)
	n.plain = false
	switch {
	case sent.op == opStruct:
		n.adaptFields(onClamp)
	case sent.Of != nil:
		n.Of = adapt(own.Of, sent.Of, path+"[]", onClamp)
		n.differs = n.differs || n.Of.differs
		if own.op == opMap {
			n.op = opMap
		}
	case !sent.isScalar():
	case n.differs:
		n.op = opConverted
	default:
		n.op, n.ints, n.plain = own.op, own.ints, own.plain
	}
	return &n
}

func (n *node) adaptFields(onClamp func(string)) {
	a := n.adapted
	n.Fields = make([]*node, len(a.sent.Fields))
	for i, place := range match(a.own.Fields, a.sent.Fields) {
		if own := a.own.Fields[i]; place < 0 {
			a.lacking = append(a.lacking, own)
			n.differs = true
		} else {
			n.Fields[place] = adapt(own, a.sent.Fields[place], a.path+"."+own.Name, onClamp)
		}
	}
	for i, sent := range a.sent.Fields {
		if n.Fields[i] == nil {
			n.Fields[i] = skipped(sent)
		}
		n.differs = n.differs || n.Fields[i].differs
	}
}

// skipped returns the node of a value that the client lacks.
func skipped(sent *node) *node {
	return &node{
		Names: sent.Names, form: sent.form, op: opSkipped, minBits: sent.minBits, maxBits: sent.maxBits,
		differs: true, adapted: &adaptation{sent: sent},
	}
}

// report tells the client of an adapted node that a value was clamped, if it was, and returns whether.
func (n *node) report(clamped bool) bool {
	if clamped && n.adapted != nil {
		n.adapted.onClamp(n.adapted.path)
	}
	return clamped
}

// byName reports whether a converted enum keeps its name, as opposed to its number.
func (a *adaptation) byName() bool {
	return a.own.family() == "text" || a.own.Type == "enum" && a.sent.Type == "enum"
}

func (n *node) encodeConverted(w *bitio.Writer, p unsafe.Pointer) (clamped bool) {
	a := n.adapted
	return n.report(a.sent.writeScalar(w, a.own.loadScalar(p), a.byName()))
}

func (n *node) decodeConverted(r *bitio.Reader, p unsafe.Pointer) (clamped bool) {
	a := n.adapted
	v := a.sent.readScalar(r)
	return r.Err() == nil && n.report(a.own.storeScalar(p, v, a.byName()))
}

func (n *node) checkConverted(p unsafe.Pointer) string {
	a := n.adapted
	if a.sent.writeScalar(new(bitio.Writer), a.own.loadScalar(p), a.byName()) {
		return " is not a valid " + a.sent.String()
	}
	return ""
}

// FillLacking gives the top-level fields that the server lacks their defaults. Decoding does that for the others.
func (t *Type) FillLacking(base unsafe.Pointer) { fillLacking(t.lacking, base) }

func fillLacking(fields []*node, base unsafe.Pointer) {
	for _, f := range fields {
		f.storeDefault(f.in(base))
	}
}

// own returns the node that describes n's Go value, or nil if there is none.
func (n *node) own() *node {
	if n.adapted != nil {
		return n.adapted.own
	}
	return n
}

// sent returns the node that describes n's encoding, with no regard to any client.
func (n *node) sent() *node {
	if n.adapted != nil {
		return n.adapted.sent
	}
	return n
}
