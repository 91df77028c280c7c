package context

type Armour struct{}
type Limits struct{ MaxSpeed float64 }

var living *ecs.Query1[Health]
var index spatial.Index
