package mapfile

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/internal/formats/textfile"
)

type layerKind string

const (
	tileLayer   layerKind = "tiles"
	objectLayer layerKind = "objects"
	imageLayer  layerKind = "image"
	groupLayer  layerKind = "group"
)

// layerKinds is keyed by XML element and by JSON type.
var layerKinds = map[string]layerKind{
	"layer": tileLayer, "tilelayer": tileLayer, "objectgroup": objectLayer, "imagelayer": imageLayer, "group": groupLayer,
}

// placed is a layer at its place in the tree of groups.
type placed struct {
	*layer
	kind   layerKind
	group  *placed
	offset geom.Vec2 // in pixels, with those of its groups
	blocks bool
}

// flatten appends the layers to all, each group before its members.
func flatten(all []*placed, layers []layer, group *placed, depth int) (_ []*placed, err error) {
	for i := range layers {
		l := &layers[i]
		p := &placed{layer: l, kind: layerKinds[cmp.Or(l.Type, l.XMLName.Local)], group: group, offset: geom.Vec2{X: l.OffsetX, Y: l.OffsetY}}
		if p.kind == "" {
			continue
		}
		if depth > maxGroupDepth {
			return nil, fmt.Errorf("groups are nested deeper than the limit of %d", maxGroupDepth)
		}
		if group != nil {
			p.offset = p.offset.Add(group.offset)
		}
		if all, err = flatten(append(all, p), l.Layers, p, depth+1); err != nil {
			return nil, err
		}
	}
	return all, nil
}

func (p *placed) path() string {
	if p.group == nil {
		return p.Name
	}
	return p.group.path() + "/" + p.Name
}

// hasPath is name == p.path(), without building the path.
func (p *placed) hasPath(name string) bool {
	rest, ok := strings.CutSuffix(name, p.Name)
	if !ok || p.group == nil {
		return ok && rest == ""
	}
	rest, ok = strings.CutSuffix(rest, "/")
	return ok && p.group.hasPath(rest)
}

// markBlocking sets blocks for the named layers and all below them.
func markBlocking(all []*placed, names []string) error {
	if len(all) == 0 {
		return errors.New("the map has no layers")
	}
	if len(names) == 0 {
		return fmt.Errorf("name the layer that blocks (--blocked, or Options.Blocked); the layers are %s", listLayers(all))
	}
	for _, name := range names {
		switch found := findLayers(all, name); {
		case len(found) == 0:
			return fmt.Errorf("there is no layer %q; the layers are %s", name, listLayers(all))
		case len(found) > 1:
			return fmt.Errorf("%q could be any of %s; give its whole path or its #id", name, listLayers(found))
		case found[0].kind == imageLayer:
			return fmt.Errorf("%q is an image layer, which has no tiles or shapes; the layers are %s", name, listLayers(all))
		default:
			found[0].blocks = true
		}
	}
	for _, p := range all {
		p.blocks = p.blocks || p.group != nil && p.group.blocks
	}
	return nil
}

// findLayers returns the matches of the strictest kind that has any.
func findLayers(all []*placed, name string) []*placed {
	for _, matches := range []func(*placed) bool{
		func(p *placed) bool { return p.Name == name || p.hasPath(name) },
		func(p *placed) bool { return p.ID != 0 && name == "#"+strconv.Itoa(p.ID) },
		func(p *placed) bool { return strings.EqualFold(tidy(p.Name), tidy(name)) },
	} {
		if found := slices.DeleteFunc(slices.Clone(all), func(p *placed) bool { return !matches(p) }); len(found) > 0 {
			return found
		}
	}
	return nil
}

// tidy removes what cannot be seen in a name: padding, and whether an accent is part of its letter.
func tidy(name string) string { return norm.NFC.String(strings.TrimSpace(name)) }

func listLayers(layers []*placed) string {
	const most = 40
	var names []string
	for _, p := range layers[:min(len(layers), most)] {
		id := ""
		if p.ID != 0 {
			id = ", #" + strconv.Itoa(p.ID)
		}
		names = append(names, fmt.Sprintf("%.200q (%s%s)", p.path(), p.kind, id))
	}
	if len(layers) > most {
		names = append(names, fmt.Sprintf("and %d more", len(layers)-most))
	}
	return strings.Join(names, ", ")
}

func (p *placed) fault(err error) error {
	return fmt.Errorf("layer %s: %w", textfile.Show(p.Name), err)
}
