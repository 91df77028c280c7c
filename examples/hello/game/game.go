// Package game is what the hello server and client share.
package game

import "github.com/dunlin-net/dunlin/schema"

// Health is a plain struct. Declaring it below is all it takes to replicate it.
type Health struct{ HP uint8 }

// Schema lists what leaves the server. Positions always do.
var Schema = schema.Must(schema.Component[Health]())
