package schema_test

import (
	"fmt"

	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/schema"
)

type Health struct{ HP uint8 }

type Cargo struct {
	Ore   float64 `net:"min=0,max=5000,step=0.5,to=owner"`
	Value int     `net:"-"` // stays on the server
}

type Hull struct {
	Class uint8  `net:"enum=scout|freighter|cruiser"`
	Model string `net:"len=32"`
}

type MoveTo struct {
	Units []ecs.Entity `net:"len=10000"`
	To    geom.Vec2
}

type Shot struct {
	From ecs.Entity
	Aim  float32 `net:"angle"`
}

func Example() {
	_, err := schema.New(
		schema.Component[Health](),
		schema.Component[Cargo](),
		schema.Shared[Hull](),
		schema.Command[MoveTo](),
		schema.Event[Shot](),
	)
	fmt.Println(err)
	// Output: <nil>
}

func ExampleNew_mistakes() {
	type Shield struct {
		Charge uint8 `net:"max=300"`
	}
	type Crew struct {
		Names map[int]string
	}
	_, err := schema.New(schema.Component[Shield](), schema.Component[Crew]())
	fmt.Println(err)
	// Output:
	// schema: Shield.Charge: max=300 does not fit in uint8
	// Crew.Names: map[int]string needs len=, its most items (within a list: len=items|items)
}

func ExampleDecl_Named() {
	type HealthV2 struct{ HP uint8 }
	_, err := schema.New(schema.Component[HealthV2]().Named("Health")) // clients still know it as Health
	fmt.Println(err)
	// Output: <nil>
}
