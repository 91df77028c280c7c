package context

type Burning struct{}
type Script struct{}

var (
	populate  func(*server.Server)
	score     int
	path      string
	sessions  map[string]audience.Player
	accountOf func(*server.Player) string
)
