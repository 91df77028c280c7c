package context

import "github.com/dunlin-net/dunlin/host"

var h *host.Host
