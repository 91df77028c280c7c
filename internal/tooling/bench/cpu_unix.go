//go:build unix

package bench

import (
	"syscall"
	"time"
)

// CPUTime returns the processor time that all threads of the process have used.
func CPUTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // only bad arguments make it fail
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
