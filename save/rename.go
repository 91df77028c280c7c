package save

import (
	"errors"
	"os"
	"runtime"
	"syscall"
	"time"
)

// renamePatience is how long a rename waits for a busy file, as the go command's does.
const renamePatience = 2 * time.Second

func renameWhenFree(from, to string) error {
	return retryWhileBusy(runtime.GOOS, time.Sleep, func() error { return os.Rename(from, to) })
}

func retryWhileBusy(goos string, sleep func(time.Duration), try func() error) error {
	var waited time.Duration
	for pause := time.Millisecond; ; pause *= 2 {
		err := try()
		if goos != "windows" || !busyOnWindows(err) || waited >= renamePatience {
			return err
		}
		sleep(pause)
		waited += pause
	}
}

// busyOnWindows reports whether an error may only mean that a virus scanner, an indexer or a
// reader has the file open. The list is that of Go's cmd/internal/robustio.
func busyOnWindows(err error) bool {
	const (
		fileNotFound     syscall.Errno = 2
		accessDenied     syscall.Errno = 5
		sharingViolation syscall.Errno = 32
	)
	errno, _ := errors.AsType[syscall.Errno](err)
	return errno == fileNotFound || errno == accessDenied || errno == sharingViolation
}
