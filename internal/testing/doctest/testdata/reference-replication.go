package context

type Mesh struct{ Name string }
