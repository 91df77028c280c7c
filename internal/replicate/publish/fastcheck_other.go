//go:build !amd64 || purego

package publish

import "github.com/dunlin-net/dunlin/motion"

func (*fastCheck) filterVectorised(toCheck []int32, _ []replica, _ []drift, _ []motion.Position, _ []motion.Heading) ([]int32, int) {
	return toCheck, 0
}
