package page

// Append is append with little room to spare, for the lists that are as long as the world is large.
func Append[T any](list []T, value T) []T { return appendWithRoom(list, 0, value) }

// appendWithRoom is Append that makes room for at least so many more, if the list has to move.
// Asking for as many as a tick has added so far keeps a burst from copying the list again and again.
func appendWithRoom[T any](list []T, room int, value T) []T {
	if n := len(list); n == cap(list) {
		list = append(make([]T, 0, n+max(room, spare(n))), list...)
	}
	return append(list, value)
}

func spare(length int) int { return length/32 + 256 }

// trimmed returns a list with no more room to spare than Append leaves.
func trimmed[T any](list []T) []T {
	if n := len(list); cap(list) > n+spare(n) {
		return append(make([]T, 0, n+spare(n)), list...)
	}
	return list
}

// ResetList empties a list that is filled anew each tick, and gives back the memory that a burst
// took, such as populating a world. It keeps room for four times the latest use.
func ResetList[T any](list []T) []T {
	if cap(list) > 16384 && len(list) < cap(list)/16 {
		return make([]T, 0, 4*len(list))
	}
	return list[:0]
}
