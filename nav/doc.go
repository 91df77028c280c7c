// Package nav finds shortest paths on a level, at any angle, for agents of any radius.
//
// Describe the ground and its obstacles as a [Level], or load one with package mapfile.
// [Build] turns it into a [Mesh] for one radius, which answers queries from any goroutine.
// A [Map] keeps a mesh for each radius up to date while obstacles come and go.
//
// [Mesh.Path] finds one path, a [Search] does so in instalments, and a [Field] serves any
// number of units that share their goals. [Mesh.Move] and [Mesh.Raycast] are for steering.
// Budgets are in steps and never in time, so a run replays exactly.
package nav
