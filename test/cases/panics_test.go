package cases_test

import "tfknown-ls/internal/parallel"

func init() { parallel.CrashesAreFatal = true }
