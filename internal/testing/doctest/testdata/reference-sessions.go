package context

var name string
var lookUp func([]byte) (struct{ ID uint64 }, error)

type Rules struct{ Goal uint16 }
