package codec

import (
	"cmp"
	"slices"
)

// Names are what something is called, and what it was called in earlier builds.
type Names struct {
	Name string   `json:"name,omitempty"`
	Was  []string `json:"was,omitempty"`
}

func (n *Names) names() *Names { return n }

type named interface{ names() *Names }

// checkDistinct checks that no two things have or had the same name, so that a name finds one of them.
func checkDistinct[T named](what string, all []T) error {
	var names []string
	for _, each := range all {
		names = append(append(names, each.names().Name), each.names().Was...)
	}
	if len(names) > len(all) {
		what += " name or former"
	}
	return checkNames(what, names...)
}

// match returns, for each of a client's things, the place of the server's that is the same, or −1.
// Present names go first, and then former ones, of either side.
func match[T named](client, server []T) []int {
	byName := map[string]int{}
	for i, s := range server {
		byName[s.names().Name] = i
		for _, was := range s.names().Was {
			byName[was] = i
		}
	}
	places := slices.Repeat([]int{-1}, len(client))
	taken := make([]bool, len(server))
	pair := func(i int, name string, anyName bool) {
		j, found := byName[name]
		if found && places[i] < 0 && !taken[j] && (anyName || server[j].names().Name == name) {
			places[i] = j
			taken[j] = true
		}
	}
	for i, c := range client {
		pair(i, c.names().Name, false)
	}
	for i, c := range client {
		pair(i, c.names().Name, true)
	}
	for i, c := range client {
		for _, was := range c.names().Was {
			pair(i, was, true)
		}
	}
	return places
}

// family returns a word for the values of n's form. Those of one family convert to each other.
func (n *node) family() string {
	switch n.Type {
	case "int", "varint", "float", "fixed", "angle":
		return "a number"
	case "enum":
		if n.Text {
			return "text"
		}
		return "a number"
	case "list", "array":
		return "a list"
	}
	return cmp.Or(familyWords[n.Type], "a "+n.Type)
}

var familyWords = map[string]string{"string": "text", "quat": "a rotation", "entity": "an entity", "opaque": "an own encoding"}

// converts reports whether values of one form can stand for those of another, their parts aside.
func converts(a, b *node) bool {
	return a.family() == b.family() || a.Type == "enum" && b.Type == "enum"
}

// alike reports whether a type of one kind can stand for one of another. The wire does not tell a shared value from a component.
func alike(a, b Kind) bool { return a == b || a <= Shared && b <= Shared }
