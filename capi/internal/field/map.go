package field

import (
	"cmp"
	"reflect"
	"sort"
	"strconv"
	"strings"
	"unsafe"
)

// A map lies in memory as a list of entries, in order of key. These are the fields of an entry.
const (
	keyField = iota
	valueField
)

// key is a text or a number, as the map's keys are.
type key struct {
	text   string
	number number
}

var errNoKey = &Error{Absent, "the map has no such key"}

// keyEnd returns the place of the brace that closes the one at the start of a text, or −1.
func keyEnd(text string) int {
	for i := 1; i < len(text); i++ {
		switch text[i] {
		case '\\':
			i++
		case '}':
			return i
		}
	}
	return -1
}

var unescaper = strings.NewReplacer(`\\`, `\`, `\}`, `}`)

func (p *Path) parseKey(text string) (rest string, err error) {
	end := keyEnd(text)
	switch {
	case end < 0:
		return "", p.fail(Syntax, ": a key must end with a brace")
	case p.end.Form != "map":
		return "", p.fail(Type, ": only a map has keys")
	}
	k := key{text: text[1:end]}
	if strings.Contains(k.text, `\`) {
		k.text = unescaper.Replace(k.text)
	}
	if p.end.Of.Fields[keyField].Form != "string" {
		if k.number, err = parseWhole(k.text); err != nil {
			return "", p.fail(Type, ": the keys of this map are whole numbers")
		}
	}
	p.steps = append(p.steps, step{inMap: p.end, key: k})
	p.end = p.end.Of.Fields[valueField]
	return text[end+1:], nil
}

func parseWhole(text string) (number, error) {
	if strings.HasPrefix(text, "-") {
		i, err := strconv.ParseInt(text, 10, 64)
		return signed(i), err
	}
	u, err := strconv.ParseUint(text, 10, 64)
	return unsigned(u), err
}

func (s *step) fieldAt(entries unsafe.Pointer, index, field int) unsafe.Pointer {
	entry := s.inMap.Of
	return unsafe.Add((*list)(entries).first, uintptr(index)*entry.Go.Size()+entry.Fields[field].Offset)
}

func (s *step) valueAt(entries unsafe.Pointer, index int) unsafe.Pointer {
	return s.fieldAt(entries, index, valueField)
}

// search returns the place that the step's key has in a map, or would have.
func (s *step) search(entries unsafe.Pointer) (index int, found bool) {
	keys := s.inMap.Of.Fields[keyField]
	return sort.Find((*list)(entries).len, func(i int) int {
		at := s.fieldAt(entries, i, keyField)
		if keys.Form == "string" {
			return strings.Compare(s.key.text, *(*string)(at))
		}
		other := read(keys, at)
		if s.key.number.negative != other.negative {
			return cmp.Compare(s.key.number.float, other.float)
		}
		return cmp.Compare(s.key.number.whole, other.whole)
	})
}

// insert gives a map the step's key, with the default value, and returns its place.
func (p *Path) insert(s *step, entries unsafe.Pointer) (index int, err error) {
	all := reflect.NewAt(s.inMap.Go, entries).Elem()
	count := all.Len()
	if count == s.inMap.Len {
		return 0, p.fail(NoRoom, ": the map would have %d items, above its limit %d", count+1, count)
	}
	index, _ = s.search(entries)
	all.Grow(1)
	all.SetLen(count + 1)
	reflect.Copy(all.Slice(index+1, count+1), all.Slice(index, count))
	resetItem(s.inMap, all.Index(index))
	if flaw := s.writeKey(s.fieldAt(entries, index, keyField)); flaw != "" {
		s.remove(entries, index)
		return 0, p.fail(NoRoom, ": the key%s", flaw)
	}
	return index, nil
}

func (s *step) writeKey(at unsafe.Pointer) (flaw string) {
	keys := s.inMap.Of.Fields[keyField]
	if keys.Form != "string" {
		return write(keys, at, s.key.number)
	}
	*(*string)(at) = strings.Clone(s.key.text)
	return keys.Flaw(at)
}

func (s *step) remove(entries unsafe.Pointer, index int) {
	all := reflect.NewAt(s.inMap.Go, entries).Elem()
	count := all.Len()
	reflect.Copy(all.Slice(index, count), all.Slice(index+1, count))
	all.SetLen(count - 1)
}
