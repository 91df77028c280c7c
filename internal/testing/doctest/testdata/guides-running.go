package context

var (
	secret []byte
	site   http.Handler
	setUp  func(*server.Server) error
)
