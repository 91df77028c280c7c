package main

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/dunlin-net/dunlin/internal/formats/textfile"
	"github.com/dunlin-net/dunlin/internal/protocol/codec"
	"github.com/dunlin-net/dunlin/internal/tooling/cli"
	"github.com/dunlin-net/dunlin/replay"
)

// sourceFlags are those of every command that reads a schema from a server, a description or a replay.
type sourceFlags struct {
	dialingFlags
	textFlags
}

// sourcedSchema is a schema, and what is known of the release that wrote it.
type sourcedSchema struct {
	source string
	types  *codec.Set
	age    age
}

// age matters because release 0.1 did not say which enums are held in strings.
type age uint8

const (
	unknownAge age = iota
	firstRelease
	laterRelease
)

// maxSavedDescription leaves room for the indentation of the longest description.
const maxSavedDescription = 16 * codec.MaxDescription

var savedDescription = textfile.Kind{SaveAs: "JSON", MaxBytes: maxSavedDescription, MaxLineBytes: maxSavedDescription}

// replayStart is how a replay begins, and no text does.
const replayStart = "\x89DNLR"

func (f *sourceFlags) checkSource(source string) error {
	if isURL(source) {
		if err := checkServer(source); err != nil {
			return err
		}
	}
	return f.encoding().Check()
}

func (f *sourceFlags) readSchema(ctx context.Context, source string) (*sourcedSchema, error) {
	s := &sourcedSchema{source: source, age: laterRelease}
	var description []byte
	var err error
	if isURL(source) || cli.CheckAddress(source) == nil {
		description, err = fetchDescription(ctx, source, f.dialingFlags)
	} else {
		description, err = s.readFile(ctx, f.encoding())
	}
	if err == nil {
		if s.types, err = codec.Parse(description); err != nil {
			err = fmt.Errorf("%s: %w", source, err)
		}
	}
	if err != nil {
		return nil, errors.New(printable(err.Error()))
	}
	return s, nil
}

// readFile returns the description in a text file or a replay, and sets the age.
func (s *sourcedSchema) readFile(ctx context.Context, encoding textfile.Encoding) ([]byte, error) {
	file, err := os.Open(s.source)
	if err != nil {
		return nil, fmt.Errorf("%w; give a file, HOST:PORT or a ws:// URL", err)
	}
	defer func() { _ = file.Close() }()
	buffered := bufio.NewReader(file)
	// An error here comes again when the text is read.
	if start, _ := buffered.Peek(len(replayStart)); string(start) == replayStart {
		return s.readReplay(ctx)
	}
	description, err := s.readText(buffered, encoding)
	if err != nil {
		return nil, textfile.InFile(s.source, err)
	}
	return description, nil
}

func (s *sourcedSchema) readReplay(ctx context.Context) ([]byte, error) {
	report, err := replay.Inspect(ctx, s.source)
	if err != nil {
		return nil, err
	}
	if report.Version == 1 {
		s.age = firstRelease
	}
	return report.Schema, nil
}

func (s *sourcedSchema) readText(r io.Reader, encoding textfile.Encoding) ([]byte, error) {
	text, err := savedDescription.Read(r, encoding)
	if errors.Is(err, textfile.ErrTooLarge) {
		return nil, fmt.Errorf("it is above the limit of %d MiB", maxSavedDescription>>20)
	} else if err != nil {
		return nil, err
	}
	s.age = unknownAge
	description, err := editValues([]byte(text), s.upgrade)
	if wrong, ok := errors.AsType[*json.SyntaxError](err); ok {
		line := 1 + strings.Count(text[:max(wrong.Offset-1, 0)], "\n")
		return nil, textfile.ErrorAt(line, "this is not a schema's JSON: %w", err)
	}
	return description, err
}

// upgrade adds what a value of release 0.1 lacks, and notes what it tells of the age.
func (s *sourcedSchema) upgrade(value object) {
	switch {
	case value["type"] == "entity" && value["bits"] == nil:
		value["bits"] = codec.IDBits
		s.age = firstRelease
	case value["type"] == "entity", value["type"] == "map", value["text"] != nil, value["was"] != nil, value["default"] != nil:
		s.age = laterRelease
	}
}

// withTextEnums returns the types as they would be if every enum were held in a string.
func (s *sourcedSchema) withTextEnums() (*codec.Set, error) {
	description, err := editValues(s.types.Describe(), func(value object) {
		if value["type"] == "enum" {
			value["text"] = true
		}
	})
	if err != nil {
		return nil, err
	}
	return codec.Parse(description)
}

// editValues returns JSON in its compact form, once a function has had its way with each object in it.
func editValues(text []byte, edit func(object)) ([]byte, error) {
	var tree any
	if err := json.Unmarshal(text, &tree); err != nil {
		return nil, err
	}
	eachObject(tree, edit)
	return json.Marshal(tree)
}

func eachObject(tree any, visit func(object)) {
	switch tree := tree.(type) {
	case object:
		visit(tree)
		for _, part := range tree {
			eachObject(part, visit)
		}
	case []any:
		for _, part := range tree {
			eachObject(part, visit)
		}
	}
}
