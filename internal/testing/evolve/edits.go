package evolve

import (
	"fmt"
	"math/big"
	"math/rand/v2"
	"reflect"
	"slices"
)

// maker makes and edits models.
type maker struct {
	random *rand.Rand
	made   int
}

var (
	integerTypes = []any{int8(0), uint8(0), int16(0), uint16(0), int32(0), uint32(0), int64(0), uint64(0)}
	words        = []string{"hold", "roam", "flee", "hunt", "rest", "dig"}
)

const maxDepth = 3

func (k *maker) oneIn(n int) bool { return k.random.IntN(n) == 0 }

func (k *maker) field(depth int) *model {
	m := k.value(depth)
	k.made++
	m.identity, m.name = k.made, fmt.Sprint("F", k.made)
	return m
}

func (k *maker) structure(depth int) *model {
	m := &model{kind: structure}
	for range 1 + k.random.IntN(5-depth) {
		m.fields = append(m.fields, k.field(depth+1))
	}
	return m
}

func (k *maker) value(depth int) *model {
	choice := kind(k.random.IntN(int(structure) + 1))
	if depth >= maxDepth {
		choice %= list
	}
	m := &model{kind: choice, length: 1 + k.random.IntN(6)}
	switch choice {
	case boolean:
		m.scalar = reflect.TypeFor[bool]()
	case integer, float:
		k.makeNumber(m)
	case enum:
		k.makeEnum(m, k.oneIn(2))
	case text:
		m.scalar = reflect.TypeFor[string]()
	case structure:
		return k.structure(depth)
	default:
		m.of = k.value(depth + 1)
	}
	if choice == table {
		m.key = &model{}
		k.makeKey(m.key, k.oneIn(2))
	}
	k.chooseDefault(m)
	return m
}

func (k *maker) chooseDefault(m *model) {
	m.standard = reflect.Value{}
	if m.scalar != nil && k.oneIn(3) {
		value := reflect.New(m.scalar).Elem()
		if m.fill(k.random, value); m.kind != text || slices.Contains(words, value.String()) {
			m.standard = value
		}
	}
}

func (k *maker) makeInteger(m *model) {
	m.kind, m.step, m.tagged = integer, nil, false
	m.scalar = reflect.TypeOf(integerTypes[k.random.IntN(len(integerTypes))])
	m.low, m.high = limitsOf(m.scalar)
}

func (k *maker) makeKey(m *model, isText bool) {
	if isText {
		m.kind, m.scalar, m.length = text, reflect.TypeFor[string](), 1+k.random.IntN(8)
	} else {
		k.makeInteger(m)
	}
}

func (k *maker) makeNumber(m *model) {
	if k.makeInteger(m); k.oneIn(3) {
		m.kind, m.scalar = float, reflect.TypeOf([]any{float32(0), float64(0)}[k.random.IntN(2)])
		m.low, m.high = nil, nil
	}
	if m.tagged = k.oneIn(2); !m.tagged {
		return
	}
	if m.kind == float {
		m.step = big.NewRat(1, 1<<k.random.IntN(3))
		m.low = big.NewRat(k.random.Int64N(400)-300, 1)
		m.high = new(big.Rat).Add(m.low, big.NewRat(2+k.random.Int64N(600), 1))
		return
	}
	ends := []*big.Rat{m.randomNumber(k.random), m.randomNumber(k.random)}
	slices.SortFunc(ends, (*big.Rat).Cmp)
	m.low, m.high = ends[0], ends[1]
}

func (k *maker) makeEnum(m *model, isText bool) {
	*m = model{identity: m.identity, name: m.name, was: m.was, kind: enum, scalar: reflect.TypeFor[uint8]()}
	if isText {
		m.scalar = reflect.TypeFor[string]()
	}
	for _, i := range k.random.Perm(len(words))[:1+k.random.IntN(len(words))] {
		m.names = append(m.names, words[i])
	}
}

// edit changes one thing somewhere within a model.
func (k *maker) edit(m *model) {
	isText := m.scalar == reflect.TypeFor[string]()
	switch {
	case m.kind == structure:
		k.editStructure(m)
	case m.of != nil && k.oneIn(2):
		k.edit(m.of)
	case m.kind == table && k.oneIn(2):
		k.makeKey(m.key, m.key.kind == text)
	case m.of != nil:
		if m.length = 1 + k.random.IntN(6); m.kind != table {
			m.kind = []kind{list, array}[k.random.IntN(2)]
		}
	case m.kind == boolean:
	case k.oneIn(3):
		k.makeEnum(m, isText)
	case isText:
		m.kind, m.length, m.names = text, 1+k.random.IntN(12), nil
	default:
		m.names = nil
		k.makeNumber(m)
	}
	k.chooseDefault(m)
}

func (k *maker) editStructure(m *model) {
	i := k.random.IntN(len(m.fields))
	switch f := m.fields[i]; k.random.IntN(10) {
	case 0:
		m.fields = slices.Insert(m.fields, i, k.field(1+k.random.IntN(maxDepth)))
	case 1:
		if len(m.fields) > 1 {
			m.fields = slices.Delete(m.fields, i, i+1)
		}
	case 2:
		k.random.Shuffle(len(m.fields), func(i, j int) { m.fields[i], m.fields[j] = m.fields[j], m.fields[i] })
	case 3:
		if f.was == "" {
			f.name, f.was = "Renamed"+f.name, f.name
		}
	default:
		k.edit(f)
	}
}
