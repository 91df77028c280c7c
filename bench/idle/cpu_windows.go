package main

import (
	"syscall"
	"time"
)

// cpuTime returns the processor time that all threads of the process have used.
func cpuTime() time.Duration {
	var created, exited, kernel, user syscall.Filetime
	// Neither call fails for a process's own handle.
	self, _ := syscall.GetCurrentProcess()
	_ = syscall.GetProcessTimes(self, &created, &exited, &kernel, &user)
	return duration(kernel) + duration(user)
}

func duration(t syscall.Filetime) time.Duration {
	return (time.Duration(t.HighDateTime)<<32 | time.Duration(t.LowDateTime)) * 100 * time.Nanosecond
}
