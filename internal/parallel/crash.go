package parallel

import (
	"fmt"
	"runtime"
	"runtime/debug"
)

// CrashesAreFatal is set by tests, so that a panic fails whichever of them runs into it.
var CrashesAreFatal bool

// crash describes a panic, with the stack of the goroutine in which it began.
type crash string

// Recovering runs work, and returns a description of its panic, or "" if there was none.
func Recovering(work func()) (description string) {
	defer func() {
		if cause := recover(); cause != nil {
			if description = string(describePanic(cause)); CrashesAreFatal {
				panic(description)
			}
		}
	}()
	work()
	return ""
}

func describePanic(cause any) crash {
	if described, ok := cause.(crash); ok {
		return described
	}
	// Only the runtime's own words are sure not to quote a secret value.
	if _, isRuntime := cause.(runtime.Error); !isRuntime && !CrashesAreFatal {
		cause = fmt.Sprintf("a value of type %T", cause)
	}
	return crash(fmt.Sprintf("panic: %v\n%s", cause, debug.Stack()))
}
