package main

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// csValue is how C# holds a value of one form, and copies it from and to a Dunlin.Value. The depth numbers the parameters of lambdas.
type csValue struct {
	typ string
	// read returns an expression, which may use the memory of a previous one.
	read func(value, previous string, depth int) string
	// write returns statements.
	write func(value, given string, depth int) string
}

type csField struct {
	name string
	csValue
}

// inherited are the members that every struct has.
var inherited = []string{"Equals", "Finalize", "GetHashCode", "GetType", "MemberwiseClone", "ReferenceEquals", "ToString"}

// fieldsOf declares any types that the fields of a struct need.
func (f *csFile) fieldsOf(owner string, all []described) (fields []csField) {
	names := identifiers{owner: 1}
	for _, name := range inherited {
		names[name] = 1
	}
	for _, each := range all {
		name := names.unique(csName(each.Name))
		fields = append(fields, csField{name, f.valueOf(each, strings.ReplaceAll(owner+name, "_", ""))})
	}
	return fields
}

// valueOf declares any type that a value needs, under a name like the one given.
func (f *csFile) valueOf(v described, name string) csValue {
	switch v.Type {
	case "bool":
		return csScalar("bool", "AsBool")
	case "int", "varint":
		return csInteger(v)
	case "entity":
		return csScalar("uint", "AsId")
	case "quat":
		return csScalar("global::Dunlin.Quat", "AsQuat")
	case "string":
		return csReused("string", "AsText")
	case "opaque":
		return csReused("byte[]?", "AsBytes")
	case "enum":
		return f.enumOf(v, name)
	case "list", "array":
		return csList(f.valueOf(*v.Of, name+"Item"))
	case "map":
		return csMap(f.valueOf(v.Of.Fields[0], name+"Key"), f.valueOf(v.Of.Fields[1], name+"Item"))
	case "struct":
		return f.structOf(v, name)
	}
	if v.Type != "angle" && v.Bits == 32 {
		return csScalar("float", "AsSingle")
	}
	return csScalar("double", "AsDouble")
}

func csScalar(typ, getter string) csValue {
	return csValue{
		typ:   typ,
		read:  func(value, _ string, _ int) string { return value + "." + getter + "()" },
		write: func(value, given string, _ int) string { return value + ".Set(" + given + ");" },
	}
}

// csReused is for what need not be allocated again if it has not changed.
func csReused(typ, getter string) csValue {
	v := csScalar(typ, getter)
	v.read = func(value, previous string, _ int) string { return value + "." + getter + "(" + previous + ")" }
	return v
}

// csInteger has the rule by which the client clamps what arrives.
func csInteger(v described) csValue {
	fits := func(bits int) bool {
		_, belowErr := strconv.ParseInt(v.Min, 10, bits)
		_, aboveErr := strconv.ParseInt(v.Max, 10, bits)
		return belowErr == nil && aboveErr == nil
	}
	switch {
	case fits(32):
		return csScalar("int", "AsInt32")
	case fits(64):
		return csScalar("long", "AsInt64")
	}
	return csScalar("ulong", "AsUInt64")
}

// declare returns a new type's name, and that with its namespace.
func (f *csFile) declare(like string) (name, full string) {
	name = f.names.unique(csName(like))
	return name, "global::" + f.namespace + "." + name
}

func (f *csFile) enumOf(v described, like string) csValue {
	name, full := f.declare(like)
	fmt.Fprintf(&f.text, "\n    public enum %s\n    {\n", name)
	members := identifiers{}
	for _, member := range v.Names {
		fmt.Fprintf(&f.text, "        %s,\n", members.unique(csName(member)))
	}
	f.text.WriteString("    }\n")
	return csValue{
		typ:   full,
		read:  func(value, _ string, _ int) string { return "(" + full + ")" + value + ".AsInt32()" },
		write: func(value, given string, _ int) string { return value + ".Set((long)" + given + ");" },
	}
}

func (f *csFile) structOf(v described, like string) csValue {
	if size := vectorSize(v.Fields); size > 0 {
		return csScalar(fmt.Sprint("global::Dunlin.Vec", size), fmt.Sprint("AsVec", size))
	}
	name, full := f.declare(like)
	fields := f.fieldsOf(name, v.Fields)
	fmt.Fprintf(&f.text, "\n    public struct %s\n    {\n%s    }\n", name, csDeclarations(fields))
	return csValue{
		typ: full,
		read: func(value, previous string, depth int) string {
			parts := make([]string, len(fields))
			for i, field := range fields {
				parts[i] = field.name + " = " + field.read(csPart(value, i), previous+"."+field.name, depth)
			}
			return "new " + full + " { " + strings.Join(parts, ", ") + " }"
		},
		write: func(value, given string, depth int) string {
			parts := make([]string, len(fields))
			for i, field := range fields {
				parts[i] = field.write(csPart(value, i), given+"."+field.name, depth)
			}
			return strings.Join(parts, " ")
		},
	}
}

// vectorSize returns 2 or 3 for the fields of a vector, and otherwise 0.
func vectorSize(fields []described) int {
	isAxis := func(field described, axis string) bool {
		return field.Name == axis && (field.Type == "float" || field.Type == "fixed")
	}
	for _, axes := range [][]string{{"X", "Y"}, {"X", "Y", "Z"}} {
		if slices.EqualFunc(fields, axes, isAxis) {
			return len(axes)
		}
	}
	return 0
}

func csList(item csValue) csValue {
	return csValue{
		typ: "global::System.Collections.Generic.List<" + item.typ + ">",
		read: func(value, previous string, depth int) string {
			return fmt.Sprintf("global::Dunlin.Records.ReadList(%s, %s, %s)", value, previous, item.reader(depth))
		},
		write: func(value, given string, depth int) string {
			return fmt.Sprintf("global::Dunlin.Records.WriteList(%s, %s, %s);", value, given, item.writer(depth))
		},
	}
}

func csMap(key, item csValue) csValue {
	return csValue{
		typ: "global::System.Collections.Generic.Dictionary<" + key.typ + ", " + item.typ + ">",
		read: func(value, previous string, depth int) string {
			return fmt.Sprintf("global::Dunlin.Records.ReadMap(%s, %s, %s, %s)", value, previous, key.reader(depth), item.reader(depth))
		},
		write: func(value, given string, depth int) string {
			return fmt.Sprintf("global::Dunlin.Records.WriteMap(%s, %s, %s, %s);", value, given, key.writer(depth), item.writer(depth))
		},
	}
}

// reader returns read as a lambda.
func (v csValue) reader(depth int) string {
	value, previous := fmt.Sprint("value", depth), fmt.Sprint("previous", depth)
	return fmt.Sprintf("(%s, %s) => %s", value, previous, v.read(value, previous, depth+1))
}

// writer returns write as a lambda.
func (v csValue) writer(depth int) string {
	value, given := fmt.Sprint("value", depth), fmt.Sprint("item", depth)
	return fmt.Sprintf("(%s, %s) => { %s }", value, given, v.write(value, given, depth+1))
}
