// Package prefetch asks the processor for memory ahead of its use. A tick mostly waits for memory that the last
// one left cold, and unlike a load, a request holds up nothing behind it. It has no other effect.
package prefetch

import "unsafe"

// Lead is how many turns ahead a short loop should ask, for the memory to be there in time.
const Lead = 8

// Value asks for a value. The pointer may be nil.
func Value[T any](p *T) {
	if p != nil {
		request(uintptr(unsafe.Pointer(p)), unsafe.Sizeof(*p))
	}
}

// Start asks for the first bytes of a value. The pointer may be nil.
func Start[T any](p *T, bytes uintptr) {
	if p != nil {
		request(uintptr(unsafe.Pointer(p)), bytes)
	}
}

// objectBytes is what is asked for of an object whose size is not known.
const objectBytes = 192

// Object asks for the start of what an interface points to. It may be nil.
func Object(v any) {
	if data := (*[2]uintptr)(unsafe.Pointer(&v))[1]; data != 0 {
		request(data, objectBytes)
	}
}

// maxBytes is about where the processor's own prefetcher takes over.
const maxBytes = 4096

// Slice asks for a slice, or the start of a long one.
func Slice[T any](s []T) {
	if len(s) > 0 {
		request(uintptr(unsafe.Pointer(&s[0])), min(uintptr(len(s))*unsafe.Sizeof(s[0]), maxBytes))
	}
}
