package context

var name string
var lookUp func([]byte) (struct{ ID uint64 }, error)
