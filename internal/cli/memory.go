package cli

import (
	"runtime"
	"runtime/debug"
)

const (
	// heapGrowth is the percentage by which the heap may grow between collections.
	heapGrowth = 200
	// heapLimit makes the collector work harder again on inputs that need much memory.
	heapLimit = 512 << 20
	// ballastSize spares the start of a check, when little is live, a collection every few megabytes.
	// The ballast is never touched, and so takes no memory itself.
	ballastSize = 2 << 20
)

// collectLessOften trades memory for time during a check, whose parsing and evaluation make much
// short-lived garbage. It returns the function that ends this.
func (p *Process) collectLessOften() (restore func()) {
	if p.getenv("GOGC") != "" || p.getenv("GOMEMLIMIT") != "" {
		return func() {}
	}
	ballast := make([]byte, ballastSize)
	growth, limit := debug.SetGCPercent(heapGrowth), debug.SetMemoryLimit(heapLimit)
	return func() {
		runtime.KeepAlive(ballast)
		debug.SetGCPercent(growth)
		debug.SetMemoryLimit(limit)
	}
}
