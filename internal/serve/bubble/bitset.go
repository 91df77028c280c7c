package bubble

import "math/bits"

// bitSet collects indexes in any order and gives them back in ascending order.
type bitSet struct {
	words []uint64
	count int
}

// reset empties the set, and makes room for the indexes below a size.
func (s *bitSet) reset(size int) {
	if s.count > 0 {
		clear(s.words)
	}
	n := (size + 63) / 64
	if n > cap(s.words) {
		s.words = make([]uint64, 2*n)
	}
	s.words = s.words[:n]
	s.count = 0
}

// add takes an index that the set has room for.
func (s *bitSet) add(index uint32) {
	s.words[index/64] |= 1 << (index % 64)
	s.count++
}

func (s *bitSet) has(index uint32) bool {
	return int(index/64) < len(s.words) && s.words[index/64]&(1<<(index%64)) != 0
}

// insert takes any index.
func (s *bitSet) insert(index uint32) {
	for int(index/64) >= len(s.words) {
		s.words = append(s.words, 0)
	}
	s.add(index)
}

func (s *bitSet) all(yield func(uint32) bool) {
	if s.count == 0 {
		return
	}
	for i, word := range s.words {
		for ; word != 0; word &= word - 1 {
			if !yield(uint32(i*64 + bits.TrailingZeros64(word))) {
				return
			}
		}
	}
}
