package spare

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestSlicesAreNeverSharedAndKeepTheirItems(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	var spare Slices[int]
	var held, want [50][]int
	for step := range 20_000 {
		i, n := random.IntN(len(held)), random.IntN(mostCapacity+20)
		if random.IntN(2) == 0 {
			spare.Give(held[i])
			held[i], want[i] = spare.Take(n), nil
		} else {
			n = max(n, len(held[i]))
			held[i] = spare.Resize(held[i], n)
		}
		if cap(held[i]) < n || cap(held[i]) > 2*n {
			t.Fatalf("step %d: room for %d, having asked for %d", step, cap(held[i]), n)
		}
		for range random.IntN(n - len(held[i]) + 1) {
			held[i], want[i] = append(held[i], step), append(want[i], step)
		}
		for j := range held {
			if !slices.Equal(held[j], want[j]) {
				t.Fatalf("step %d: slice %d is %v, want %v", step, j, held[j], want[j])
			}
		}
	}
}

func TestOneBurstIsDroppedAndARepeatedOneIsKept(t *testing.T) {
	const capacity = 16
	var spare Slices[float64]
	held := make([][]float64, 1000)
	burst := func() {
		for i := range held {
			held[i] = spare.Take(capacity)
		}
		for _, items := range held {
			spare.Give(items)
		}
	}
	burst()
	if bytes := len(spare.byCapacity[capacity].waiting) * capacity * 8; bytes > firstBytes {
		t.Errorf("%d bytes wait after one burst", bytes)
	}
	if n := testing.AllocsPerRun(3, burst); n > 0 {
		t.Errorf("%g allocations in each burst after the second", n)
	}
}
