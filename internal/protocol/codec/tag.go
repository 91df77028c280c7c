package codec

import (
	"errors"
	"fmt"
	"maps"
	"math/big"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

var tagKeys = []string{"min", "max", "step", "tolerance", "angle", "enum", "len", "default", "was", "to", "band"}

// netKey finds an attempt at a net tag.
var netKey = regexp.MustCompile(`(?i)(^|[\s,;]|[^:\s]")net\s*[:=]`)

// tag holds the keys of a net tag that nothing has used yet. Any left at the end were misplaced.
type tag map[string]string

// tagText returns a field's net tag.
func tagText(f reflect.StructField) (string, error) {
	text, ok := f.Tag.Lookup("net")
	// Go ignores a malformed tag, which here would send a secret field to everyone.
	if !ok && netKey.MatchString(string(f.Tag)) {
		return "", fmt.Errorf("malformed tag `%s`; write net:\"key=value,key=value\"", f.Tag)
	}
	return strings.TrimSpace(text), nil
}

func parseTag(text string) (tag, error) {
	t := tag{}
	if text == "" {
		return t, nil
	}
	for item := range strings.SplitSeq(text, ",") {
		key, value, hasValue := strings.Cut(item, "=")
		key, value = strings.TrimSpace(key), strings.TrimSpace(value)
		switch {
		case !slices.Contains(tagKeys, key):
			return nil, fmt.Errorf("unknown key %q; the keys are %s", key, strings.Join(tagKeys, ", "))
		case t.has(key):
			return nil, fmt.Errorf("%s is given twice", key)
		case key == "angle" && hasValue:
			return nil, errors.New("angle takes no value")
		case key != "angle" && value == "":
			return nil, fmt.Errorf("%s needs a value", key)
		}
		t[key] = value
	}
	return t, nil
}

func (t tag) has(key string) bool {
	_, ok := t[key]
	return ok
}

// take uses up a key. It returns "" if there is none.
func (t tag) take(key string) string {
	defer delete(t, key)
	return t[key]
}

// number takes a key as an exact decimal or fraction. It returns nil if there is none.
func (t tag) number(key string) (*big.Rat, error) {
	text := t.take(key)
	if text == "" {
		return nil, nil
	}
	v, ok := new(big.Rat).SetString(text)
	if !ok {
		return nil, fmt.Errorf("%s=%s is not a number", key, text)
	}
	return v, nil
}

// positive takes a key as a number above zero. It returns 0 if there is none.
func (t tag) positive(key string) (float64, error) {
	text := t[key]
	exact, err := t.number(key)
	if exact == nil {
		return 0, err
	}
	v, _ := exact.Float64()
	if v < 0 || !finite(v) || v == 0 && key != "tolerance" {
		return 0, fmt.Errorf("%s=%s must be above zero", key, text)
	}
	return v, nil
}

// length takes the first of the lengths in len=a|b, and leaves the others to the items.
func (t tag) length(of reflect.Type, unit string) (int, error) {
	text, rest, more := strings.Cut(t.take("len"), "|")
	if more {
		t["len"] = rest
	}
	if text == "" {
		return 0, fmt.Errorf("%s needs len=, its most %s (within a list: len=items|%s)", of, unit, unit)
	}
	v, err := strconv.Atoi(strings.TrimSpace(text))
	if err != nil {
		return 0, fmt.Errorf("len=%s is not a whole number", text)
	}
	return v, nil
}

// list takes a key as names between bars. It returns nil if there is none.
func (t tag) list(key string) (names []string) {
	if t.has(key) {
		for name := range strings.SplitSeq(t.take(key), "|") {
			names = append(names, strings.TrimSpace(name))
		}
	}
	return names
}

func (t tag) band() (int, error) {
	text := t.take("band")
	if text == "" {
		return AnyBand, nil
	}
	if i := slices.Index([]string{"high", "medium", "low"}, text); i >= 0 {
		return i, nil
	}
	if i, err := strconv.Atoi(text); err == nil && i >= 0 && i <= maxBand {
		return i, nil
	}
	return 0, fmt.Errorf("band=%s is not high, medium, low or a number from 0 to %d", text, maxBand)
}

// leftover returns an error if a key was not used.
func (t tag) leftover(n *node) error {
	if len(t) == 0 {
		return nil
	}
	for n.Of != nil {
		if n.Type == "map" {
			n = n.value()
		} else {
			n = n.Of
		}
	}
	key := slices.Min(slices.Collect(maps.Keys(t)))
	if key == "to" || key == "band" {
		return fmt.Errorf("%s= applies only to the top-level fields of a component", key)
	}
	return fmt.Errorf("%s does not apply to %s, sent as %s", key, n.goType, n.Type)
}
