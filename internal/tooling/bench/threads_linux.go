package bench

import (
	"os"
	"strconv"
	"syscall"
	"unsafe"
)

// threads holds the CPU clocks of the process's threads. Linux adds a running thread's time
// to the process's only every few milliseconds, which would hide most of a worker's share
// of a tick, or when that thread's own clock is read.
type threads struct{ clocks []int }

// find lists the threads anew. Without /proc there are none.
func (t *threads) find() {
	entries, _ := os.ReadDir("/proc/self/task")
	t.clocks = t.clocks[:0]
	for _, entry := range entries {
		if id, err := strconv.Atoi(entry.Name()); err == nil {
			const perThread, scheduler = 4, 2
			t.clocks = append(t.clocks, ^id<<3|perThread|scheduler)
		}
	}
}

// book brings the process's CPU time up to date.
func (t *threads) book() {
	var unused syscall.Timespec
	for _, clock := range t.clocks {
		// It fails for a thread that has ended, whose time is booked already.
		_, _, _ = syscall.RawSyscall(syscall.SYS_CLOCK_GETTIME, uintptr(clock), uintptr(unsafe.Pointer(&unused)), 0)
	}
}
