module github.com/dunlin-net/dunlin

go 1.26.0

ignore node_modules

require (
	github.com/alecthomas/kong v1.17.0
	github.com/coder/websocket v1.8.15
	golang.org/x/text v0.44.0
	pgregory.net/rapid v1.3.0
)

require (
	github.com/klauspost/compress v1.20.5
	golang.org/x/image v0.48.0
)

require golang.org/x/sys v0.50.0
