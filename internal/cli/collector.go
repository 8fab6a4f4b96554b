package cli

import (
	"os"
	"runtime"
	"runtime/debug"
)

// firstCollection is the memory that check may use before it collects garbage. By default Go starts at
// 4 MiB, which costs a small repository a third of its time.
const firstCollection = 112 << 20

// delayCollection turns the collector off until firstCollection. GOGC and GOMEMLIMIT override that.
func delayCollection() {
	if os.Getenv("GOGC") != "" || os.Getenv("GOMEMLIMIT") != "" {
		return
	}
	percent, limit := debug.SetGCPercent(-1), debug.SetMemoryLimit(firstCollection)
	runtime.AddCleanup(new([64]byte), func(struct{}) { // it runs after the first collection
		debug.SetGCPercent(percent)
		debug.SetMemoryLimit(limit)
	}, struct{}{})
}
