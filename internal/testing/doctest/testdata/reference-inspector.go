package context

var (
	h     *host.Host
	t     *testing.T
	level *nav.Map
)
