//go:build !amd64 || purego

package publish

import "github.com/dunlin-net/dunlin/motion"

func (*fastCheck) filterVectorised(toCheck []int32, from, _ int, _ []replica, _ []drift, _ []motion.Position, _ []motion.Heading) ([]int32, int) {
	return toCheck, from
}
