package nav

// queue is a binary heap of beams, and of vertices, which are complemented.
type queue []queued

type queued struct {
	key  float64
	item int32
}

func (q *queue) push(key float64, item int32) {
	*q = append(*q, queued{})
	h, i := *q, len(*q)-1
	for ; i > 0 && key <= h[(i-1)/2].key; i = (i - 1) / 2 {
		h[i] = h[(i-1)/2]
	}
	h[i] = queued{key, item}
}

func (q *queue) pop() queued {
	h, n := *q, len(*q)-1
	top, last, i := h[0], h[n], 0
	for child := 1; child < n; child = 2*i + 1 {
		less := 0
		if h[child+1].key < h[child].key {
			less = 1
		}
		if child += less; h[child].key >= last.key {
			break
		}
		h[i], i = h[child], child
	}
	h[i], *q = last, h[:n]
	return top
}
