package rules

import (
	"tfknown-ls/internal/analysis/diag"
	"tfknown-ls/internal/analysis/lock"
)

var _ = register(Rule{
	Titles: map[diag.Code]string{
		diag.LockMismatch:        "A version constraint excludes the locked provider version",
		diag.LockMissingProvider: "A provider is missing from the lock file",
		diag.LockNotShared:       "Git ignores the lock file, so a pipeline may select other versions",
	},
	Check:  checkLock,
	Always: true,
})

func checkLock(p *Pass) {
	if p.Reusable || p.ReadLock == nil {
		return
	}
	for _, finding := range lock.Check(lock.Input{Target: p.Target, LockFile: p.ReadLock()}) {
		p.Report(finding)
	}
}
