package save

// A small file must not be able to ask for much memory, yet a large world of like values packs into
// a small file. So a restore allows memory in proportion to the size of the file, and a writer
// counts what the restore will reserve, and pads the file if it would be too small for that.
const (
	baseMemory        = 1 << 30
	memoryPerFileByte = 256
	// headroom leaves room for what a later build of the game adds to its types.
	headroom = 2
	// maxPadding is the most that the compressor pads to.
	maxPadding = 1 << 30
)

// These are the bytes of memory that a restore reserves for the parts of a file.
const (
	sectionCost    = 128
	generationCost = 32
	groupCost      = 1024
	lostCost       = 64
	indexCost      = 4
	columnCost     = 256
	// typeCost is for each type and group, since each type has a place for each chunk.
	typeCost = 16
	// entityCost is about what a server needs for an entity, beside its components.
	entityCost = 128
)

// defaultMemory returns how much a restore may reserve for a compressed body of some size.
func defaultMemory(size int) int64 { return baseMemory + memoryPerFileByte*int64(size) }

// leastFileSize returns the size of the shortest compressed body that may reserve so much memory.
func leastFileSize(memory int64) int {
	size := (headroom*memory-baseMemory)/memoryPerFileByte + 1
	return int(min(max(size, 1), maxPadding))
}
