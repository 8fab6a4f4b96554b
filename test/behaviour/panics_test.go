package behaviour

import "tfknown-ls/internal/parallel"

func init() { parallel.CrashesAreFatal = true }
