package evolve

import (
	"fmt"
	"math/big"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
)

type kind int

const (
	boolean kind = iota
	integer
	float
	enum
	text
	list
	array
	table
	structure
)

// model is one value's declaration.
type model struct {
	// identity stays the same through all edits.
	identity  int
	name, was string
	kind      kind
	// scalar is the Go type of a value without parts.
	scalar reflect.Type
	// low and high bound an integer, and a float that has a step. tagged says that the tag has them.
	low, high *big.Rat
	tagged    bool
	step      *big.Rat
	names     []string
	length    int
	// standard is its default, if it is valid.
	standard reflect.Value
	key, of  *model
	fields   []*model
}

func (m *model) clone() *model {
	if m == nil {
		return nil
	}
	c := *m
	c.key, c.of, c.fields = m.key.clone(), m.of.clone(), nil
	for _, f := range m.fields {
		c.fields = append(c.fields, f.clone())
	}
	return &c
}

func (m *model) goType() reflect.Type {
	switch m.kind {
	case list:
		return reflect.SliceOf(m.of.goType())
	case array:
		return reflect.ArrayOf(m.length, m.of.goType())
	case table:
		return reflect.MapOf(m.key.goType(), m.of.goType())
	case structure:
		var fields []reflect.StructField
		for _, f := range m.fields {
			fields = append(fields, reflect.StructField{Name: f.name, Type: f.goType(), Tag: f.tag()})
		}
		return reflect.StructOf(fields)
	}
	return m.scalar
}

func (m *model) tag() reflect.StructTag {
	var keys, lengths []string
	if m.was != "" {
		keys = append(keys, "was="+m.was)
	}
	for ; m.of != nil; m = m.of {
		if m.kind != array {
			lengths = append(lengths, fmt.Sprint(m.length))
		}
		if m.kind == table && m.key.kind == text {
			lengths = append(lengths, fmt.Sprint(m.key.length))
		}
	}
	switch {
	case m.kind == text:
		lengths = append(lengths, fmt.Sprint(m.length))
	case m.kind == enum:
		keys = append(keys, "enum="+strings.Join(m.names, "|"))
	case m.tagged:
		keys = append(keys, "min="+m.low.RatString(), "max="+m.high.RatString())
	}
	if m.step != nil {
		keys = append(keys, "step="+m.step.RatString())
	}
	if m.standard.IsValid() {
		keys = append(keys, "default="+m.show(m.standard))
	}
	if lengths != nil {
		keys = append(keys, "len="+strings.Join(lengths, "|"))
	}
	return reflect.StructTag(fmt.Sprintf("net:%q", strings.Join(keys, ",")))
}

// show returns a value as a tag has it.
func (m *model) show(v reflect.Value) string {
	switch {
	case m.kind == enum && v.Kind() != reflect.String:
		return m.names[v.Uint()]
	case m.kind == integer || m.kind == float:
		return numberOf(v).RatString()
	}
	return fmt.Sprint(v)
}

func (m *model) fill(random *rand.Rand, v reflect.Value) {
	switch m.kind {
	case boolean:
		v.SetBool(random.IntN(2) == 0)
	case integer, float:
		setNumber(v, m.randomNumber(random))
	case enum:
		m.setEnum(v, random.IntN(len(m.names)))
	case text:
		word := slices.Concat(words, []string{"", "żółw", "a longer text"})[random.IntN(len(words)+3)]
		v.SetString(cut(word, m.length))
	case list, array:
		if m.kind == list {
			count := random.IntN(m.length + 1)
			v.Set(reflect.MakeSlice(v.Type(), count, count))
		}
		for i := range v.Len() {
			m.of.fill(random, v.Index(i))
		}
	case table:
		v.Set(reflect.MakeMap(v.Type()))
		for range random.IntN(m.length + 1) {
			key, value := reflect.New(v.Type().Key()).Elem(), reflect.New(v.Type().Elem()).Elem()
			m.key.fill(random, key)
			m.of.fill(random, value)
			v.SetMapIndex(key, value)
		}
	case structure:
		for i, f := range m.fields {
			f.fill(random, v.Field(i))
		}
	}
}

func (m *model) setEnum(v reflect.Value, index int) {
	if v.Kind() == reflect.String {
		v.SetString(m.names[index])
	} else {
		v.SetUint(uint64(index))
	}
}

// randomNumber favours the ends of the range, and small numbers.
func (m *model) randomNumber(random *rand.Rand) *big.Rat {
	v := big.NewRat(random.Int64N(2001)-1000, 4)
	if random.IntN(3) == 0 {
		v = big.NewRat(random.Int64()>>random.IntN(64)*int64(1-2*random.IntN(2)), 1)
	}
	if m.low == nil {
		return v
	}
	if end := random.IntN(6); end < 2 {
		return []*big.Rat{m.low, m.high}[end]
	}
	v, _ = m.nearest(v)
	return v
}
