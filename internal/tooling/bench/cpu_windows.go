package bench

import (
	"syscall"
	"time"
)

// CPUTime returns the processor time that all threads of the process have used.
// Windows counts it in steps of about 16 ms, so only means over many ticks are of use.
func CPUTime() time.Duration {
	var created, exited, kernel, user syscall.Filetime
	// Neither call fails for a process's own handle.
	self, _ := syscall.GetCurrentProcess()
	_ = syscall.GetProcessTimes(self, &created, &exited, &kernel, &user)
	return span(kernel) + span(user)
}

func span(t syscall.Filetime) time.Duration {
	return (time.Duration(t.HighDateTime)<<32 | time.Duration(t.LowDateTime)) * 100 * time.Nanosecond
}
