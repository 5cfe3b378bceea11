package main

import (
	"runtime"

	"golang.org/x/sys/unix"
)

// preferHugePages spares a growing heap its thousands of page faults. The
// advice stays with the addresses, which the collector hands back to the allocator.
func preferHugePages(size int) {
	_ = unix.Madvise(make([]byte, size), unix.MADV_HUGEPAGE) // it is only advice
	runtime.GC()
}
