package planlog

import "tfknown-ls/internal/parallel"

func init() { parallel.CrashesAreFatal = true }
