// Package protocol1 turns what a replay of version 1 holds into today's forms.
//
// Its frames are of protocol 1, which has no handles: a record names its entity by network id. Those ids
// were small, so each can be its entity's handle too, and only an enter needs more said.
// The bodies of records are as today's, but not the header, the heads of runs or the gaps between subjects.
package protocol1

import (
	"bytes"
)

// Description returns that of a schema, whose references were all coded in the order 12 without saying so.
// A name cannot hold the text that is replaced, since its quotes would be escaped.
func Description(old []byte) []byte {
	return bytes.ReplaceAll(old, []byte(`"type":"entity"`), []byte(`"type":"entity","bits":12`))
}
