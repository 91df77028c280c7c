package codec

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// maxDifferences keeps a mismatch short enough to read, and to send as a reason.
const maxDifferences = 20

// Diff returns nil if s, the client's set, equals the server's. Otherwise it lists what differs.
func (s *Set) Diff(server *Set) error {
	var d differences
	pair(&d, "", s.Types, server.Types, func(t *Type) string { return t.Name }, d.types)
	if len(d) == 0 {
		return nil
	}
	if more := len(d) - maxDifferences; more > 0 {
		d = append(d[:maxDifferences], fmt.Sprintf("and %d more", more))
	}
	return fmt.Errorf("the schemas differ: %s", strings.Join(d, "; "))
}

type differences []string

// note adds a difference if the two sides' words differ, and reports whether they did.
func (d *differences) note(what, client, server string) bool {
	if client != server {
		*d = append(*d, fmt.Sprintf("%s: the client has %.200s, the server has %.200s", what, client, server))
	}
	return client != server
}

// pair calls both for the items that have the same name on each side, and notes the rest, and any change of order.
func pair[T any](d *differences, prefix string, client, server []T, name func(T) string, both func(path string, client, server T)) {
	unmatched := make(map[string]T, len(server))
	for _, s := range server {
		unmatched[name(s)] = s
	}
	var clientOrder, serverOrder []string
	for _, c := range client {
		if s, ok := unmatched[name(c)]; ok {
			delete(unmatched, name(c))
			clientOrder = append(clientOrder, name(c))
			both(prefix+name(c), c, s)
		} else {
			*d = append(*d, prefix+name(c)+": only the client has it")
		}
	}
	for _, s := range server {
		if _, ok := unmatched[name(s)]; ok {
			*d = append(*d, prefix+name(s)+": only the server has it")
		} else {
			serverOrder = append(serverOrder, name(s))
		}
	}
	if !slices.Equal(clientOrder, serverOrder) {
		d.note(strings.TrimSuffix(prefix, "."), fmt.Sprintf("the order %q", clientOrder), fmt.Sprintf("the order %q", serverOrder))
	}
}

func (d *differences) types(path string, client, server *Type) {
	if !d.note(path, "kind "+client.Kind.String(), "kind "+server.Kind.String()) {
		pair(d, path+".", client.Fields, server.Fields, func(f *Field) string { return f.Name }, d.fields)
	}
}

func (d *differences) fields(path string, client, server *Field) {
	d.note(path, client.audience(), server.audience())
	d.note(path, client.bands(), server.bands())
	d.nodes(path, client.value, server.value)
}

func (d *differences) nodes(path string, client, server *node) {
	if d.note(path, client.String(), server.String()); client.Type != server.Type {
		return
	}
	if client.Of != nil {
		d.nodes(path+"[]", client.Of, server.Of)
	}
	pair(d, path+".", client.Fields, server.Fields, func(n *node) string { return n.Name }, d.nodes)
}

func (f *Field) audience() string {
	if f.To == "" {
		return "no to="
	}
	return "to=" + f.To
}

func (f *Field) bands() string {
	if f.Band == AnyBand {
		return "no band="
	}
	return "band=" + strconv.Itoa(f.Band)
}
