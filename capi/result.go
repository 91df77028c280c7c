package main

// #include "bridge.h"
import "C"

import (
	"errors"
	"fmt"

	"github.com/dunlin-net/dunlin/capi/internal/field"
	"github.com/dunlin-net/dunlin/client"
	"github.com/dunlin-net/dunlin/internal/base/release"
)

// failure is an error with its result.
type failure struct {
	result C.dunlin_result
	text   string
}

func (f *failure) Error() string { return f.text }

func fail(result C.dunlin_result, format string, args ...any) error {
	return &failure{result, fmt.Sprintf(format, args...)}
}

func null(name string) error { return fail(C.DUNLIN_ERROR_NULL, "%s is NULL", name) }

var errDone error = &failure{result: C.DUNLIN_DONE}

var fieldResults = [...]C.dunlin_result{
	field.Name:   C.DUNLIN_ERROR_NAME,
	field.Syntax: C.DUNLIN_ERROR_NAME,
	field.Type:   C.DUNLIN_ERROR_TYPE,
	field.Absent: C.DUNLIN_ERROR_ABSENT,
	field.Beyond: C.DUNLIN_ERROR_ABSENT,
	field.Short:  C.DUNLIN_ERROR_ABSENT,
	field.Range:  C.DUNLIN_ERROR_ARGUMENT,
	field.NoRoom: C.DUNLIN_ERROR_ARGUMENT,
}

func resultOf(err error) C.dunlin_result {
	if f, ok := errors.AsType[*failure](err); ok {
		return f.result
	}
	if f, ok := errors.AsType[*field.Error](err); ok {
		return fieldResults[f.Fault]
	}
	if _, ok := errors.AsType[*client.Ended](err); ok {
		return C.DUNLIN_ERROR_ENDED
	}
	if errors.Is(err, client.ErrBacklog) {
		return C.DUNLIN_ERROR_BACKLOG
	}
	return C.DUNLIN_ERROR_ARGUMENT // the Go packages have no other errors
}

// call is the body of every export. It turns an error or a panic into a result.
func call(f func() error) C.dunlin_result {
	err := contain(f)
	if err == nil {
		return C.DUNLIN_OK
	}
	result := resultOf(err)
	if result != C.DUNLIN_DONE {
		setErrorText(err.Error())
	}
	return result
}

func contain(f func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fail(C.DUNLIN_ERROR_INTERNAL, "a fault in libdunlin %s: %v", release.Version, cause)
		}
	}()
	return f()
}

//export dunlin_get_error
//go:nosplit
func dunlin_get_error(text *C.char, capacity C.uint32_t, length *C.uint32_t) C.dunlin_result {
	text = nilIfEmpty(text, capacity)
	if err := contain(func() error { return putText(errorText(), text, capacity, length) }); err != nil {
		return resultOf(err)
	}
	return C.DUNLIN_OK
}

//export dunlin_get_version
func dunlin_get_version(version *C.uint32_t) C.dunlin_result {
	return call(func() error { return put(version, C.DUNLIN_VERSION, "version") })
}
