//go:build unix

package main

import (
	"os"
	"syscall"
)

// openLog is os.Open without the five system calls that find out that a file can't be polled.
func openLog(name string) (*os.File, error) {
	fd, err := syscall.Open(name, syscall.O_RDONLY|syscall.O_CLOEXEC, 0)
	if err != nil {
		return os.Open(name) // it tries again after a signal, and words the error
	}
	return os.NewFile(uintptr(fd), name), nil
}
