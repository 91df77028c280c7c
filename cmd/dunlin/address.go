package main

import (
	"errors"
	"net/url"
	"slices"
	"strings"

	"github.com/dunlin-net/dunlin/internal/tooling/cli"
)

// checkServer is cli.CheckAddress for what may also be a URL. It does not quote a URL, which may hold a secret.
func checkServer(address string) error {
	if !isURL(address) {
		return cli.CheckAddress(address)
	}
	if u, err := url.Parse(address); err != nil || u.Host == "" || !slices.Contains([]string{"ws", "wss", "http", "https"}, u.Scheme) {
		return errors.New("the address must be HOST:PORT, or a URL such as ws://HOST:PORT or wss://HOST/PATH")
	}
	return nil
}

func isURL(address string) bool { return strings.Contains(address, "://") }
