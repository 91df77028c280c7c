package main

import (
	"encoding/json"
	"fmt"
	"math/big"
	"strings"
)

// describeSchema writes a row for each type, and one for each of its fields.
func describeSchema(description []byte, row func(cells ...string)) error {
	var schema struct{ Types []described }
	if err := json.Unmarshal(description, &schema); err != nil {
		return err
	}
	for _, t := range schema.Types {
		row("  " + t.Kind + " " + t.Name)
		for _, f := range t.Fields {
			form := f.form()
			if f.To != "" {
				form += "; to " + f.To
			}
			if f.Band != nil {
				form += fmt.Sprint("; up to band ", *f.Band)
			}
			row("    "+f.Name, form)
		}
	}
	return nil
}

// form says in words what a checked description allows.
func (v *described) form() string {
	switch v.Type {
	case "int", "varint":
		return fmt.Sprintf("%s, %s to %s", v.Type, v.Min, v.Max)
	case "fixed":
		number := func(units string) (n float64) {
			if ratio, ok := new(big.Rat).SetString(units + "/" + v.Scale); ok {
				n, _ = ratio.Float64()
			}
			return n
		}
		return fmt.Sprintf("fixed, %g to %g in steps of %g", number(v.Min), number(v.Max), number(v.Step))
	case "enum":
		return "one of " + strings.Join(v.Names, "|")
	case "float", "angle", "quat":
		return fmt.Sprintf("%s, %d bits", v.Type, v.Bits)
	case "string", "opaque":
		return fmt.Sprintf("%s, up to %d bytes", v.Type, v.Len)
	case "list":
		return fmt.Sprintf("up to %d of (%s)", v.Len, v.Of.form())
	case "map":
		return fmt.Sprintf("map of up to %d from (%s) to (%s)", v.Len, v.Of.Fields[0].form(), v.Of.Fields[1].form())
	case "array":
		return fmt.Sprintf("%d of (%s)", v.Len, v.Of.form())
	case "struct":
		var fields []string
		for _, f := range v.Fields {
			fields = append(fields, f.Name+": "+f.form())
		}
		return "{" + strings.Join(fields, "; ") + "}"
	}
	return v.Type
}
