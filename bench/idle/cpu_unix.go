//go:build unix

package main

import (
	"syscall"
	"time"
)

// cpuTime returns the processor time that all threads of the process have used.
func cpuTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // only bad arguments make it fail
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
