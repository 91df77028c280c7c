// Package mapfile reads level files into a [nav.Level]: Moving AI grids (.map), Tiled maps
// (.tmx, .tmj), PNG masks and navigation meshes (.obj). A file is known by its content.
//
// What is broken, too large or not supported is refused with the file's name and the cause.
// docs/reference/levels.md says what each format means, and states the limits.
package mapfile

import (
	"bufio"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"strings"

	"github.com/dunlin-net/dunlin/internal/formats/textfile"
	"github.com/dunlin-net/dunlin/nav"
)

// The limits, as docs/reference/levels.md states them.
const (
	maxFileBytes   = 128 << 20
	maxSide        = 1 << 15
	maxCells       = 1 << 26
	maxPoints      = 1 << 22
	maxCoordinate  = 1e9
	maxLayerCells  = 2 * maxCells
	maxValues      = 1 << 22
	maxGroupDepth  = 64
	maxLinkedFiles = 4096
)

var levelFile = textfile.Kind{SaveAs: ".map, .tmx, .tmj, .png or .obj", MaxBytes: maxFileBytes, MaxLineBytes: maxFileBytes}

// Options says how to read a level. Nil works for all formats but Tiled's. It is a plain value.
type Options struct {
	// Blocked names the layers of a Tiled map whose tiles and shapes block: "Walls", "Town/Walls",
	// a whole group, or an id such as "#7". Other formats have no layers and ignore it.
	Blocked []string
	// Kinds gives parts of the level a kind of ground, each over those before it.
	// With any, Blocked may be empty.
	Kinds []Kind
	// CellSize is the side of one cell, tile or pixel. Zero means 1. A mesh is not scaled.
	CellSize float64
	// Up is the axis that points up in an .obj file. Zero means Y, unless the faces lie flat only with Z up.
	Up Axis
	// Step is [nav.Floor.Step] for an .obj file, in the file's units. Zero means 0.5,
	// or a 500th of the median side of the faces if that is more.
	Step float64
	// Encoding names the encoding of text, such as "windows-1251", as --encoding does for the dunlin
	// command. Empty means UTF-8. A byte-order mark or an XML declaration in a file overrides it.
	Encoding string
}

// Axis is an axis of an .obj file.
type Axis byte

// The axes that can point up.
const (
	YUp Axis = 'y' // the vertex (x, y, z) is at (x, −z) on the ground
	ZUp Axis = 'z'
)

// Load reads the level in the file at path. Errors begin "path:line: ", or "path: " when no line is at fault.
func Load(path string, o *Options) (*nav.Level, error) {
	return load(file{name: path}, o)
}

// LoadFS is [Load] for a file system, such as an embedded one. It also holds the tilesets and templates that a map needs.
func LoadFS(fsys fs.FS, name string, o *Options) (*nav.Level, error) {
	return load(file{fsys, name}, o)
}

func load(f file, o *Options) (*nav.Level, error) {
	var options Options
	if o != nil {
		options = *o
	}
	level, err := f.level(options)
	if err != nil {
		return nil, textfile.InFile(f.name, err)
	}
	return level, nil
}

// file is a name in a file system, or on disk if that is nil.
type file struct {
	fsys fs.FS
	name string
}

func (f file) open() (opened fs.File, err error) {
	if f.fsys != nil {
		opened, err = f.fsys.Open(f.name)
	} else {
		opened, err = os.Open(f.name)
	}
	if err != nil {
		return nil, err
	}
	if err := levelFile.Check(opened); err != nil {
		return nil, errors.Join(err, opened.Close())
	}
	return opened, nil
}

func (f file) level(o Options) (*nav.Level, error) {
	if o.CellSize == 0 {
		o.CellSize = 1
	}
	if !(o.CellSize > 0) || math.IsInf(o.CellSize, 0) {
		return nil, fmt.Errorf("the cell size is %g; it must be positive and finite", o.CellSize)
	}
	if !(o.Step >= 0) || math.IsInf(o.Step, 0) {
		return nil, fmt.Errorf("the step is %g; it must be positive and finite", o.Step)
	}
	if o.Up != 0 && o.Up != YUp && o.Up != ZUp {
		return nil, errors.New("the up axis must be YUp or ZUp")
	}
	if err := textfile.Encoding(o.Encoding).Check(); err != nil {
		return nil, err
	}
	kinds, err := newKindSet(o.Kinds)
	if err != nil {
		return nil, err
	}
	level, err := f.read(o, kinds)
	if err != nil {
		return nil, err
	}
	level.Kinds = kinds.names
	return level, nil
}

// read finds the file's format, and hands it to that reader.
func (f file) read(o Options, kinds kindSet) (*nav.Level, error) {
	opened, err := f.open()
	if err != nil {
		return nil, err
	}
	defer func() { _ = opened.Close() }() // nothing was written
	r := bufio.NewReader(opened)
	if head, _ := r.Peek(len(pngMagic)); string(head) == pngMagic { // an error comes again on reading
		return readPNG(r, o, kinds)
	}
	text, err := readText(r, o.Encoding)
	if err != nil {
		return nil, err
	}
	first := firstLine(text)
	word, _ := cutWord(first)
	switch ext := strings.ToLower(filepath.Ext(f.name)); {
	case first == "":
		return nil, errors.New("the file is empty")
	case first[0] == '<', first[0] == '{':
		return readTiled(text, f, o, kinds)
	case isStatement(word), ext == ".obj" && !isGridKey(word):
		return readOBJ(text, o, kinds)
	case isGridKey(word), ext == ".map":
		return readMovingAI(text, o, kinds)
	}
	return nil, fmt.Errorf("the file begins with %s, which is no known format; save it as %s", textfile.Show(first), levelFile.SaveAs)
}

// firstLine returns the first line that is neither blank nor a comment, trimmed.
func firstLine(text string) string {
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); !isRemark(line) {
			return line
		}
	}
	return ""
}

// isRemark reports whether a trimmed line is blank, a comment or a Markdown fence.
func isRemark(line string) bool {
	return line == "" || line[0] == '#' || strings.HasPrefix(line, "```")
}

// cutWord splits a trimmed line after its first word.
func cutWord(line string) (word, rest string) {
	for word := range strings.FieldsSeq(line) {
		return word, strings.TrimSpace(line[len(word):])
	}
	return "", ""
}

func checkSize(width, height int) error {
	switch {
	case width < 1 || height < 1:
		return fmt.Errorf("the size is %d × %d; both must be at least 1", width, height)
	case width > maxSide || height > maxSide || width*height > maxCells:
		return fmt.Errorf("the size is %d × %d, past the limit of %d a side and %d in all", width, height, maxSide, maxCells)
	}
	return nil
}

func newGrid(width, height int, o Options, kinds kindSet) *nav.Grid {
	return &nav.Grid{
		Width:    width,
		Height:   height,
		Blocked:  make([]bool, width*height),
		CellSize: o.CellSize,
		Kinds:    kinds.newIndexes(width * height),
	}
}
