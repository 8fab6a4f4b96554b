package heap

import (
	"runtime"

	"golang.org/x/sys/unix"
)

// useHugePages asks for the heap's next bytes in pages of 2 MiB, which spares a page fault for every
// 4 KiB. The advice stays with the addresses once the untouched slice is freed. Many kernels do this unasked.
func useHugePages(size int) {
	_ = unix.Madvise(make([]byte, size), unix.MADV_HUGEPAGE) // a kernel without them refuses, which does no harm
	runtime.GC()
}
