package codec

import (
	"fmt"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"
)

// Effect is what a difference between two schemas does to the client. Greater is worse.
type Effect uint8

// The effects.
const (
	// Harmless differences lose nothing that the client's build has a use for.
	Harmless Effect = iota
	// Lossy ones leave the client without something, or change a value on its way.
	Lossy
	// Refused is a command that the server does not carry out. The session goes on.
	Refused
	// Conflict keeps the client from joining.
	Conflict
)

// Difference is one way in which a client's schema differs from a server's.
type Difference struct {
	// Path names a type or a field, as the client does if it has it.
	Path   string
	Effect Effect
	Text   string
}

// String returns the path and the text.
func (d Difference) String() string { return d.Path + ": " + d.Text }

// Differences lists how s, a client's set, differs from a server's.
func (s *Set) Differences(server *Set) []Difference {
	var c comparison
	pairUp("", s.Types, server.Types, c.types, c.lone)
	return c.found
}

// maxConflicts keeps a mismatch short enough to read, and to send as a reason.
const maxConflicts = 20

// conflicts returns an error that lists those among some differences, or nil.
func conflicts(differences []Difference) error {
	var texts []string
	for _, d := range differences {
		if d.Effect == Conflict {
			texts = append(texts, d.String())
		}
	}
	if len(texts) == 0 {
		return nil
	}
	if more := len(texts) - maxConflicts; more > 0 {
		texts = append(texts[:maxConflicts], fmt.Sprintf("and %d more", more))
	}
	return fmt.Errorf("the schemas conflict: %s", strings.Join(texts, "; "))
}

type comparison struct {
	found []Difference
	// upward says that the client sends the type that is being compared.
	upward bool
	// key is the client's node for the keys of the latest map.
	key *node
}

func (c *comparison) note(path string, effect Effect, format string, args ...any) {
	c.found = append(c.found, Difference{path, effect, fmt.Sprintf(format, args...)})
}

// pairUp calls both for the things that each side has, and lone for the others.
func pairUp[T named](prefix string, client, server []T, both func(path string, client, server T), lone func(path string, thing T, onClient bool)) {
	matched := make([]bool, len(server))
	for i, place := range match(client, server) {
		if path := prefix + client[i].names().Name; place < 0 {
			lone(path, client[i], true)
		} else {
			matched[place] = true
			both(path, client[i], server[place])
		}
	}
	for i, s := range server {
		if !matched[i] {
			lone(prefix+s.names().Name, s, false)
		}
	}
}

func (c *comparison) lone(path string, t *Type, onClient bool) {
	switch {
	case !onClient && t.Kind.upward():
		c.note(path, Harmless, "only the server has this %s, so the client never sends it", t.Kind)
	case !onClient:
		c.note(path, Harmless, "only the server has this %s, so the client skips it", noun(t.Kind))
	case t.Kind == Command:
		c.note(path, Refused, "the server lacks this command, and refuses it")
	case t.Kind == Input:
		c.note(path, Lossy, "the server lacks this input, so it is not sent")
	default:
		c.note(path, Lossy, "the server lacks this %s, so it never arrives", noun(t.Kind))
	}
}

func noun(k Kind) string {
	if k == Shared {
		return "shared value"
	}
	return k.String()
}

func (c *comparison) loneField(path string, _ *node, onClient bool) {
	switch {
	case onClient && c.upward:
		c.note(path, Lossy, "the server lacks this field, so it is not sent")
	case onClient:
		c.note(path, Lossy, "the server lacks this field, so the client has its default")
	case c.upward:
		c.note(path, Harmless, "only the server has this field, and gets its default")
	default:
		c.note(path, Harmless, "only the server has this field, so the client skips it")
	}
}

func (c *comparison) renamed(path string, client, server *Names) {
	if client.Name != server.Name {
		c.note(path, Harmless, "the server calls it %s", server.Name)
	}
}

func (c *comparison) types(path string, client, server *Type) {
	if !alike(client.Kind, server.Kind) {
		c.note(path, Conflict, "the client has it as %s, the server as %s", client.Kind, server.Kind)
		return
	}
	c.renamed(path, &client.Names, &server.Names)
	c.upward = client.Kind.upward()
	pairUp(path+".", client.Fields, server.Fields, c.fields, func(path string, f *Field, onClient bool) { c.loneField(path, f.value, onClient) })
}

func (c *comparison) fields(path string, client, server *Field) {
	if client.To != server.To || client.Band != server.Band {
		effect := Harmless
		if server.To != "" && server.To != client.To || server.Band < client.Band {
			effect = Lossy
		}
		c.note(path, effect, "the client expects it %s, and the server sends it %s", client.scope(), server.scope())
	}
	c.nodes(path, client.value, server.value)
}

func (f *Field) scope() string {
	text := "to everyone"
	if f.To != "" {
		text = "to " + f.To
	}
	if f.Band != AnyBand {
		text += " up to band " + strconv.Itoa(f.Band)
	}
	return text
}

func (c *comparison) nodes(path string, client, server *node) {
	if !converts(client, server) {
		c.note(path, Conflict, "the client has %s, the server has %s", client.family(), server.family())
		return
	}
	c.renamed(path, &client.Names, &server.Names)
	if client.String() != server.String() {
		from, to := server, client
		if c.upward {
			from, to = client, server
		}
		effect, harm := Harmless, loss(from, to, c.upward)
		if harm != "" {
			effect = Lossy
			if client == c.key {
				harm = ", so an item whose key does not fit is left out"
			}
		}
		c.note(path, effect, "the client has %.200s, the server has %.200s%s", client.form, server.form, harm)
	}
	if client.Type == "map" {
		c.key = client.key()
	}
	if client.Of != nil {
		c.nodes(path+"[]", client.Of, server.Of)
	}
	pairUp(path+".", client.Fields, server.Fields, c.nodes, c.loneField)
}

// loss returns the end of a sentence about what can happen to values that go from one form to another, or "".
func loss(from, to *node, upward bool) string {
	switch {
	case to.Type == "enum" && (from.Type == "enum" || to.Text):
		if from.Type == "enum" && !slices.ContainsFunc(from.Enum, func(name string) bool { return !slices.Contains(to.Enum, name) }) {
			return ""
		}
		if to.Text && !upward {
			return ", so a Go client can get names that it does not know, and a page gets " + to.Enum[0]
		}
		return ", so a name that the receiver lacks becomes " + to.Enum[0]
	case to.Len > 0 && from.longest() > to.Len && (upward || to.Type == "array"):
		return ", so a longer one is cut"
	case to.family() != "a number":
		return ""
	}
	low, high := from.bounds()
	least, most := to.bounds()
	if !upward {
		least, most = to.heldBounds()
	}
	switch {
	case (low.Cmp(least) < 0 || high.Cmp(most) > 0) && upward:
		return ", so a value outside that is clamped"
	case low.Cmp(least) < 0 || high.Cmp(most) > 0:
		return ", so a value that the client's type cannot hold is clamped"
	case from.op >= opFloat && to.op < opFloat:
		return ", so fractions are rounded"
	}
	return ""
}

// longest returns the most items or bytes of a value.
func (n *node) longest() (most int) {
	for _, name := range n.Enum {
		most = max(most, len(name))
	}
	return max(most, n.Len)
}

// heldBounds returns what every Go type holds that a number's form can be declared on. A description does not say which it is.
func (n *node) heldBounds() (low, high *big.Float) {
	low, high = n.bounds()
	switch {
	case n.op == opFixed || n.op == opAngle:
		return big.NewFloat(-math.MaxFloat32), big.NewFloat(math.MaxFloat32)
	case n.op == opFloat || n.Type == "enum":
		return low, high
	}
	signed := low.Sign() < 0
	for _, bits := range []uint{7, 8, 15, 16, 31, 32, 63} {
		least, most := big.NewFloat(0), new(big.Float).SetUint64(1<<bits-1)
		if signed {
			least.SetInt64(-1 << bits)
		}
		if (!signed || bits%8 != 0) && least.Cmp(low) <= 0 && most.Cmp(high) >= 0 {
			return least, most
		}
	}
	return low, high
}

// bounds returns the least and the greatest of a number's values.
func (n *node) bounds() (low, high *big.Float) {
	either := func(v float64) (low, high *big.Float) { return big.NewFloat(-v), big.NewFloat(v) }
	switch {
	case n.op == opFixed:
		return big.NewFloat(n.grid.lo), big.NewFloat(n.grid.hi)
	case n.op == opAngle:
		return either(math.Pi)
	case n.op == opFloat && n.Bits == 32:
		return either(math.MaxFloat32)
	case n.op == opFloat:
		return either(math.MaxFloat64)
	case n.ints.negative:
		return new(big.Float).SetInt64(int64(n.ints.min)), new(big.Float).SetInt64(int64(n.ints.min + n.ints.span))
	}
	return new(big.Float).SetUint64(n.ints.min), new(big.Float).SetUint64(n.ints.min + n.ints.span)
}
