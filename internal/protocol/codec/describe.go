package codec

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
)

type setJSON struct {
	Types []typeJSON `json:"types"`
}

type typeJSON struct {
	Names
	Kind   string      `json:"kind"`
	Fields []fieldJSON `json:"fields"`
}

type fieldJSON struct {
	node
	To   string `json:"to,omitempty"`
	Band *int   `json:"band,omitempty"`
}

func errLongDescription(size int) error {
	return fmt.Errorf("the schema's description takes %d bytes, above the limit of %d", size, MaxDescription)
}

// Describe returns JSON from which any language can decode every value. Equal sets give equal bytes.
// Tolerances are left out, since they concern only the sender.
func (s *Set) Describe() []byte {
	out := setJSON{Types: make([]typeJSON, len(s.Types))}
	for i, t := range s.Types {
		fields := make([]fieldJSON, len(t.Fields))
		for j, f := range t.Fields {
			fields[j] = fieldJSON{node: *f.value, To: f.To}
			if f.Band != AnyBand {
				fields[j].Band = &f.Band
			}
		}
		out.Types[i] = typeJSON{Names: t.Names, Kind: t.Kind.String(), Fields: fields}
	}
	b, err := json.Marshal(out)
	if err != nil {
		panic(err) // it holds only strings and integers
	}
	return b
}

// Parse reads what Describe wrote, and is safe on any input. The types it returns have no Go type.
func Parse(description []byte) (*Set, error) {
	s, err := parse(description)
	return s, at("bad schema description", err)
}

func parse(description []byte) (*Set, error) {
	if len(description) > MaxDescription {
		return nil, errLongDescription(len(description))
	}
	var in setJSON
	dec := json.NewDecoder(bytes.NewReader(description))
	dec.DisallowUnknownFields()
	if err := dec.Decode(&in); err != nil {
		return nil, err
	}
	if _, err := dec.Token(); !errors.Is(err, io.EOF) {
		return nil, errors.New("something follows its end")
	}
	if in.Types == nil {
		return nil, errors.New("it has no list of types")
	}
	types := make([]*Type, len(in.Types))
	for i, t := range in.Types {
		var err error
		if types[i], err = t.parse(); err != nil {
			return nil, err
		}
		// Packets name a type by its place, so sorting here would misread them.
		if i > 0 && t.Name < types[i-1].Name {
			return nil, fmt.Errorf("%s is out of order", t.Name)
		}
	}
	return NewSet(types...)
}

func (t typeJSON) parse() (*Type, error) {
	if err := checkNames("type", t.Name); err != nil {
		return nil, err
	}
	kind := slices.Index(kindNames[:], t.Kind)
	if kind < 0 {
		return nil, fmt.Errorf("%s: unknown kind %.32q", t.Name, t.Kind)
	}
	fields := make([]*Field, len(t.Fields))
	for i := range t.Fields {
		in := &t.Fields[i]
		if err := in.prepareField(1); err != nil {
			return nil, at(t.Name, err)
		}
		fields[i] = &Field{To: in.To, Band: AnyBand, value: &in.node}
		if Kind(kind) != Component && (in.To != "" || in.Band != nil) {
			return nil, fmt.Errorf("%s.%s: only a component's field has an audience or a band", t.Name, in.Name)
		}
		if in.Band != nil {
			if *in.Band < 0 || *in.Band > maxBand {
				return nil, fmt.Errorf("%s.%s: band %d is outside 0 to %d", t.Name, in.Name, *in.Band, maxBand)
			}
			fields[i].Band = *in.Band
		}
	}
	return newType(t.Names, Kind(kind), nil, fields)
}

// prepareField prepares a parsed field, and names it in any error.
func (n *node) prepareField(depth int) error {
	if n == nil {
		return errors.New("a field is null")
	}
	if err := checkNames("field", n.Name); err != nil {
		return err
	}
	return at(n.Name, n.prepareTree(depth))
}

// prepareTree prepares a parsed node, its parts first.
func (n *node) prepareTree(depth int) error {
	if depth > maxDepth {
		return errTooDeep
	}
	if n.Of != nil {
		if n.Of.Name != "" || n.Of.Was != nil {
			return errors.New("its items have a name")
		}
		if err := n.Of.prepareTree(depth + 1); err != nil {
			return err
		}
	}
	for _, f := range n.Fields {
		if err := f.prepareField(depth + 1); err != nil {
			return err
		}
	}
	return n.prepare()
}
