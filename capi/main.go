// Command capi is Dunlin's client as a C library, for native engines. dunlin.h is its interface, and
// docs/reference/native.md its manual.
//
//	go build -buildmode=c-shared -o libdunlin.so ./capi
//
// Without cgo it is an empty program.
package main

func main() {}
