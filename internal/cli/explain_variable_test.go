package cli

import "testing"

func TestExplainAVariable(t *testing.T) {
	t.Parallel()
	p := newProject(t, nullTest)
	mentions(t, p.in("modules").expect(exitClean, "explain alias/main.tf:2").stdout, "var.target", "must be known at plan time")
	mentions(t, p.expect(exitClean, "explain modules/alias/main.tf:2").stdout, "var.target, when planning app")
}
