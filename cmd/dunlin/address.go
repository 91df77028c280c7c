package main

import (
	"fmt"
	"net"
	"strconv"
	"strings"
)

// checkAddress tells wrong usage from a failure to listen or connect.
func checkAddress(address string) error {
	_, port, err := net.SplitHostPort(address)
	if err == nil {
		_, err = strconv.ParseUint(port, 10, 16)
	}
	if err != nil {
		return fmt.Errorf("the address %q must be HOST:PORT or :PORT, with a port up to 65535", address)
	}
	return nil
}

// checkServer is checkAddress for what may also be a URL, which the dialer checks.
func checkServer(address string) error {
	if strings.Contains(address, "://") {
		return nil
	}
	return checkAddress(address)
}
