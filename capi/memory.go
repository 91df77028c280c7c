package main

// #include "bridge.h"
import "C"

import (
	"slices"
	"strings"
	"unicode/utf8"
	"unsafe"
)

// What is here reaches into the caller's memory. Nothing that it returns may outlive the call.

// view returns a C string without copying it. NULL gives "".
func view(s *C.char) string {
	n := 0
	for s != nil && *(*byte)(unsafe.Add(unsafe.Pointer(s), n)) != 0 {
		n++
	}
	return unsafe.String((*byte)(unsafe.Pointer(s)), n)
}

// nilIfEmpty returns nil in place of the pointer to an array of no items, which may be anything: Rust gives
// the items' alignment. Go ends the process if it finds such a pointer on a stack that it is moving. So
// an export that takes an array calls this first, and is marked nosplit, so that its stack cannot move sooner.
//
//go:nosplit
func nilIfEmpty[T any](first *T, count C.uint32_t) *T {
	if count == 0 {
		return nil
	}
	return first
}

// array returns the caller's items, which may be NULL if there are none.
func array[T any](first *T, count C.uint32_t, name string) ([]T, error) {
	if first == nil && count > 0 {
		return nil, null(name)
	}
	return unsafe.Slice(first, count), nil
}

func put[T any](to *T, value T, name string) error {
	if to == nil {
		return null(name)
	}
	*to = value
	return nil
}

// room reports n as the count, and returns the first n items of a buffer.
func room[T any](n int, first *T, capacity C.uint32_t, count *C.uint32_t) ([]T, error) {
	buffer, err := array(first, capacity, "the buffer")
	if err != nil {
		return nil, err
	}
	if count != nil {
		*count = C.uint32_t(n)
	}
	if n > len(buffer) {
		return nil, tooShort(n, capacity)
	}
	return buffer[:n], nil
}

func tooShort(n int, capacity C.uint32_t) error {
	return fail(C.DUNLIN_ERROR_BUFFER, "the buffer needs room for %d, but its capacity is %d", n, capacity)
}

func putText(s string, text *C.char, capacity C.uint32_t, length *C.uint32_t) error {
	buffer, err := array((*byte)(unsafe.Pointer(text)), capacity, "the buffer")
	if err != nil {
		return err
	}
	if length != nil {
		*length = C.uint32_t(len(s))
	}
	if copyText(buffer, s); len(s) >= len(buffer) {
		return tooShort(len(s)+1, capacity)
	}
	return nil
}

// copyText writes as many whole characters as fit before a NUL. A template's name or an error may have bytes that are none.
func copyText(to []byte, s string) {
	if len(to) == 0 {
		return
	}
	s = strings.ToValidUTF8(s, "?")
	n := min(len(s), len(to)-1)
	for n > 0 && n < len(s) && !utf8.RuneStart(s[n]) {
		n--
	}
	to[copy(to, s[:n])] = 0
}

func bytesOf[T any](p *T) []byte { return unsafe.Slice((*byte)(unsafe.Pointer(p)), unsafe.Sizeof(*p)) }

// sized returns the memory of a struct that begins with its size. It may be from an earlier or a later header than T.
func sized[T any](p *T, name string) ([]byte, error) {
	if p == nil {
		return nil, null(name)
	}
	// Going by whole words, no size ends within a pointer. No struct was ever as small as 8, but the sizeof a pointer to one is.
	size := *(*uint32)(unsafe.Pointer(p))
	if size <= 8 || size > 4096 || uintptr(size)%unsafe.Sizeof(p) != 0 {
		return nil, fail(C.DUNLIN_ERROR_ARGUMENT, "the struct_size of %s is %d, but must be its sizeof", name, size)
	}
	return unsafe.Slice((*byte)(unsafe.Pointer(p)), size), nil
}

// leastAddress is the lowest that Go takes for a pointer.
const leastAddress = 4096

// load copies in a struct that may grow. What the caller's lacks is zero, and what T lacks must be.
// arrays are the offsets of its pointers to arrays, in order. Those that Go could not hold become nil; see nilIfEmpty.
func load[T any](p *T, name string, arrays ...uintptr) (value T, err error) {
	theirs, err := sized(p, name)
	if err != nil {
		return value, err
	}
	ours := bytesOf(&value)
	from := uintptr(0)
	for _, at := range arrays {
		if int(at) < len(theirs) && *(*uintptr)(unsafe.Pointer(&theirs[at])) < leastAddress {
			copy(ours[from:at], theirs[from:])
			from = at + unsafe.Sizeof(p)
		}
	}
	copy(ours[from:], theirs[from:])
	if unknown := theirs[min(len(ours), len(theirs)):]; slices.ContainsFunc(unknown, func(b byte) bool { return b != 0 }) {
		err = fail(C.DUNLIN_ERROR_ARGUMENT, "%s sets a field that this release of the library does not have", name)
	}
	return value, err
}

// store is the reverse of load. It leaves the size as it is.
func store[T any](p, value *T, name string) error { return storeFrom(4, p, value, name) }

// storeFrom is store for the fields from an offset on.
func storeFrom[T any](offset uintptr, p, value *T, name string) error {
	theirs, err := sized(p, name)
	if err == nil && int(offset) < len(theirs) {
		rest := theirs[offset:]
		clear(rest[copy(rest, bytesOf(value)[offset:]):])
	}
	return err
}

// unused refuses a reserved field that is set, so that a later release can give it a meaning.
func unused(name string, reserved ...C.uint32_t) error {
	if slices.Max(reserved) != 0 {
		return fail(C.DUNLIN_ERROR_ARGUMENT, "a reserved field of %s is not zero", name)
	}
	return nil
}

func flag(b bool) C.uint32_t {
	if b {
		return 1
	}
	return 0
}
