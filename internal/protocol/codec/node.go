package codec

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"sync"
	"unsafe"

	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/internal/protocol/bitio"
)

// op selects an encoding. Nodes switch on it, where an interface would move
// every caller's Reader and Writer to the heap.
type op uint8

const (
	opBool op = iota
	opInt     // also varints, and enums held in integers
	opWord    // an enum held in a string
	opFloat
	opFixed
	opAngle
	opQuat
	opEntity
	opString
	opHook
	opList
	opArray
	opMap // only where a Go map holds it; otherwise a map is a list
	opStruct
	opConverted // a scalar that a client has in another form than its server
	opSkipped   // a value that a client lacks
)

// form is the part of a description that fixes how one value is encoded, its parts aside.
// Integers that may need 64 bits are strings, because JSON numbers do not hold them.
type form struct {
	Type  string   `json:"type"`
	Min   string   `json:"min,omitempty"`
	Max   string   `json:"max,omitempty"`
	Step  string   `json:"step,omitempty"`
	Scale string   `json:"scale,omitempty"`
	Bits  int      `json:"bits,omitempty"`
	Len   int      `json:"len,omitempty"`
	Enum  []string `json:"names,omitempty"`
	// Text says that an enum is held in a string.
	Text bool `json:"text,omitempty"`
}

// node is the encoding of one value. Its exported fields are its description, from which
// prepare works out the rest, so declared and parsed types pass the same checks.
type node struct {
	Names
	form
	Default string  `json:"default,omitempty"`
	Of      *node   `json:"of,omitempty"`
	Fields  []*node `json:"fields,omitempty"`

	// Where the value lies in memory. Parsed types have none of this.
	goType    reflect.Type
	offset    uintptr
	size      uintptr
	tolerance float64

	op               op
	minBits, maxBits int
	flat, hasRefs    bool
	hasHeap          bool // it can hold a string, a slice, a map or a hook
	hasItems         bool // it can hold a list, an array or a map
	hasMap           bool
	plain            bool // its encoding is its memory
	ints             intRange
	grid             *grid
	standard         scalar // its Default, or zero
	entryLists       *sync.Pool

	// adapted is set by Set.Adapt, and differs where the two sides do not have the very same values.
	adapted *adaptation
	differs bool
}

// in returns the address of the value within its parent.
func (n *node) in(parent unsafe.Pointer) unsafe.Pointer { return unsafe.Add(parent, n.offset) }

// prepare checks n's description and derives its encoding. Its parts must be prepared already.
func (n *node) prepare() error {
	var used form // what this type of value has a use for
	var err error
	switch n.Type {
	case "bool":
		n.scalar(opBool, 1)
	case "int", "varint":
		used, err = form{Min: n.Min, Max: n.Max}, n.prepareInt()
	case "enum":
		used, err = form{Enum: n.Enum, Text: n.Text}, n.prepareEnum()
	case "float":
		used, err = form{Bits: n.Bits}, n.prepareFloat()
	case "fixed":
		used, err = form{Min: n.Min, Max: n.Max, Step: n.Step, Scale: n.Scale, Bits: n.Bits}, n.prepareFixed()
	case "angle":
		used, err = form{Bits: n.Bits}, n.prepareAngle()
	case "quat":
		used, err = form{Bits: n.Bits}, n.prepareQuat()
	case "entity":
		used, err = form{Bits: n.Bits}, n.prepareEntity()
	case "string", "opaque":
		used, err = form{Len: n.Len}, n.prepareBytes()
	case "list", "array", "map":
		used, err = form{Len: n.Len}, n.prepareList()
	case "struct":
		err = n.prepareStruct()
	default:
		return fmt.Errorf("unknown type %.32q", n.Type)
	}
	if err != nil {
		return err
	}
	used.Type = n.Type
	if !reflect.DeepEqual(used, n.form) || (n.Of != nil) != (n.op >= opList && n.op <= opMap) ||
		(n.Fields != nil) != (n.op == opStruct) {
		return fmt.Errorf("has a key that does not belong to type %s", n.Type)
	}
	if n.maxBits > maxValueBits {
		return errTooLarge
	}
	return n.prepareDefault()
}

// scalar sets n up as a value of fixed size, without pointers.
func (n *node) scalar(o op, bits int) { n.op, n.minBits, n.maxBits, n.flat = o, bits, bits, true }

func (n *node) prepareStruct() error {
	if len(n.Fields) == 0 {
		return errors.New(`has no replicated fields; tag it net:"-"`)
	}
	n.op = opStruct
	err := n.sumFields()
	n.plain = n.maxBits == 8*int(n.size) && !slices.ContainsFunc(n.Fields, func(f *node) bool { return !f.plain })
	return err
}

// sumFields gives n the size and traits of its fields together.
func (n *node) sumFields() error {
	n.flat = true
	for _, f := range n.Fields {
		n.minBits += f.minBits
		n.maxBits += f.maxBits
		n.flat = n.flat && f.flat
		n.hasRefs = n.hasRefs || f.hasRefs
		n.hasHeap = n.hasHeap || f.hasHeap
		n.hasItems = n.hasItems || f.hasItems
		n.hasMap = n.hasMap || f.hasMap
		if n.maxBits > maxValueBits {
			return fmt.Errorf("with %s, it %w", f.Name, errTooLarge)
		}
	}
	return checkDistinct("field", n.Fields)
}

func (n *node) encode(w *bitio.Writer, p unsafe.Pointer, refs Refs) (clamped bool) {
	switch n.op {
	case opInt:
		var code uint64
		code, clamped = n.ints.code(p)
		n.ints.write(w, code)
	case opEntity:
		w.Uint(netID(p, refs), n.Bits)
	case opString:
		var b []byte
		b, clamped = n.text(p)
		w.Blob(b)
	case opHook:
		clamped = n.report(n.encodeHook(w, p))
	case opList, opArray:
		clamped = n.encodeList(w, p, refs)
	case opMap:
		clamped = n.encodeMap(w, p, refs)
	case opConverted:
		clamped = n.encodeConverted(w, p)
	case opSkipped:
		n.sent().writeDefault(w)
	case opStruct:
		for _, f := range n.Fields {
			clamped = f.encode(w, f.in(p), refs) || clamped
		}
	default:
		var code uint64
		code, clamped = n.code(p)
		w.Bits(code, n.maxBits)
	}
	return clamped
}

// code returns the encoding of a value that takes maxBits bits and has no parts.
func (n *node) code(p unsafe.Pointer) (code uint64, clamped bool) {
	switch n.op {
	case opWord:
		return n.wordCode(*(*string)(p))
	case opFloat, opFixed, opAngle:
		return n.realCode(n.loadFloat(p))
	case opQuat:
		return n.quatCode(p)
	}
	if *(*bool)(p) {
		return 1, false
	}
	return 0, false
}

func (n *node) decode(r *bitio.Reader, p unsafe.Pointer, refs Refs) {
	switch n.op {
	case opBool:
		*(*bool)(p) = r.Bool()
	case opInt, opWord:
		n.decodeInt(r, p)
	case opFloat, opFixed, opAngle:
		n.decodeFloat(r, p)
	case opQuat:
		n.decodeQuat(r, p)
	case opEntity:
		n.decodeEntity(r, (*ecs.Entity)(p), refs)
	case opString:
		n.decodeString(r, (*string)(p))
	case opHook:
		n.decodeHook(r, p)
	case opList, opArray:
		n.decodeList(r, p, refs)
	case opMap:
		n.decodeMap(r, p, refs)
	case opConverted:
		n.decodeConverted(r, p)
	case opSkipped:
		n.skip(r)
	case opStruct:
		if n.adapted != nil {
			fillLacking(n.adapted.lacking, p)
		}
		for _, f := range n.Fields {
			if f.decode(r, f.in(p), refs); r.Err() != nil {
				r.Explain(f.Name)
				return
			}
		}
	}
}

func (n *node) compare(r *bitio.Reader, p unsafe.Pointer, refs Refs) Diff {
	switch n.op {
	case opInt:
		code, _ := n.ints.code(p)
		return sameIf(code == n.ints.read(r))
	case opEntity:
		return sameIf(netID(p, refs) == r.Uint(n.Bits))
	case opString:
		b, _ := n.text(p)
		return n.compareBytes(r, b)
	case opHook:
		return n.compareHook(r, p)
	case opList, opArray:
		return n.compareList(r, p, refs)
	case opMap:
		return n.compareMap(r, p, refs)
	case opStruct:
		d := Same
		for _, f := range n.Fields {
			d = max(d, f.compare(r, f.in(p), refs))
		}
		return d
	}
	live, _ := n.code(p)
	switch sent := r.Bits(n.maxBits); {
	case live == sent:
		return Same
	case n.tolerance > 0 && n.distance(sent, p) <= n.tolerance:
		return Close
	}
	return Far
}

func sameIf(same bool) Diff {
	if same {
		return Same
	}
	return Far
}

func (n *node) skip(r *bitio.Reader) {
	if n.minBits == n.maxBits {
		r.Skip(n.maxBits)
		return
	}
	switch n.op {
	case opInt:
		n.ints.read(r)
	case opEntity:
		r.Uint(n.Bits)
	case opString, opHook:
		if n.op == opString || r.Bool() {
			r.Skip(8 * n.readLen(r, 8))
		}
	case opList, opArray, opMap:
		n.Of.skipMany(r, n.readCount(r))
	case opConverted, opSkipped:
		n.sent().skip(r)
	case opStruct:
		for _, f := range n.Fields {
			f.skip(r)
		}
	}
}

func (n *node) zero(p unsafe.Pointer) {
	if n = n.own(); n == nil {
		return
	}
	switch n.op {
	case opStruct:
		for _, f := range n.Fields {
			f.zero(f.in(p))
		}
	case opArray:
		for i := range n.Len {
			n.Of.zero(n.Of.item(p, i))
		}
	default:
		reflect.NewAt(n.goType, p).Elem().SetZero()
	}
}

// check returns "" if encode would clamp nothing, or else the rest of a sentence
// that starts with the value's name, such as "[2].Count is 9, above its maximum 5".
func (n *node) check(p unsafe.Pointer) string {
	switch n.op {
	case opInt, opWord:
		return n.checkInt(p)
	case opFloat, opFixed, opAngle:
		return n.checkFloat(p)
	case opQuat:
		return n.checkQuat(p)
	case opString:
		return n.checkString(p)
	case opHook:
		return n.checkHook(p)
	case opList, opArray:
		return n.checkList(p)
	case opMap:
		return n.checkMap(p)
	case opConverted:
		return n.checkConverted(p)
	case opStruct:
		for _, f := range n.Fields {
			if flaw := f.check(f.in(p)); flaw != "" {
				return "." + f.Name + flaw
			}
		}
	}
	return ""
}
