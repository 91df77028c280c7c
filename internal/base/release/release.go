// Package release names the release that this source is.
package release

// Version is that of the programs, the C library and the npm package. It is written here,
// and not set by the linker, so that it is right however a program was built.
const Version = "0.1.0"
