package promise

import (
	"fmt"
	"strings"

	"github.com/alecthomas/kong"
)

// Flags describes a command and those below it, so that what can be added compatibly makes only new facts.
func Flags(n *kong.Node) []string {
	needs, name := "", n.FullPath()
	var facts []string
	value := func(as string, v *kong.Value) {
		fact := fmt.Sprintf("%s %s %s", name, as, strings.TrimPrefix(v.Target.Type().String(), "*"))
		if v.HasDefault {
			fact += " = " + v.Default
		}
		if facts = append(facts, fact); v.Required {
			needs += " " + as
		}
		for _, variable := range v.Tag.Envs {
			facts = append(facts, fmt.Sprintf("%s %s is $%s", name, as, variable))
		}
		if v.Enum != "" {
			for _, word := range v.EnumSlice() {
				facts = append(facts, fmt.Sprintf("%s %s takes %s", name, as, word))
			}
		}
	}
	for i, v := range n.Positional {
		value(fmt.Sprintf("$%d", i+1), v)
	}
	for _, f := range n.Flags {
		if value("--"+f.Name, f.Value); f.Short != 0 {
			facts = append(facts, fmt.Sprintf("%s --%s is -%c", name, f.Name, f.Short))
		}
	}
	for _, child := range n.Children {
		facts = append(facts, Flags(child)...)
	}
	if needs != "" {
		name += " needs" + needs
	}
	return append(facts, name)
}
