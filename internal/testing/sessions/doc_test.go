// Package sessions tests what a player's session promises, by every way into a world.
//
// Each case is written once, and runs the real Serve loops on a virtual clock.
package sessions
