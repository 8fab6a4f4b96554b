package cli

import (
	"fmt"
	"strings"
	"testing"
)

func TestAReportBoundsItsProofs(t *testing.T) {
	failing := func(findings int) *project {
		files := "-- main.tf --\nresource \"random_pet\" \"a\" {}\n"
		for i := range findings {
			files += fmt.Sprintf("resource \"terraform_data\" \"n%d\" { for_each = toset([random_pet.a.id]) }\n", i)
		}
		return newProject(t, files)
	}
	const note = "no fixes were sought"
	few := failing(90).run("check", "--format", "json")
	if fixed := strings.Count(few.stdout, `"static-keys"`); fixed != 90 || strings.Contains(few.stderr, note) {
		t.Errorf("of 90 findings %d have their fix, and stderr is %q", fixed, few.stderr)
	}

	large := failing(300)
	many := large.run("check", "--format", "json")
	fixed := strings.Count(many.stdout, `"static-keys"`)
	if fixed < alwaysProven || fixed == 300 || !strings.Contains(many.stderr, fmt.Sprintf("%s for %d findings", note, 300-fixed)) {
		t.Errorf("of 300 findings %d have their fix, and stderr is %q", fixed, many.stderr)
	}
	if suppressed := strings.Count(many.stdout, `"suppress"`); suppressed != 300 {
		t.Errorf("of 300 findings %d can be suppressed", suppressed)
	}
	if large.run("check", "--format", "json").stdout != many.stdout {
		t.Error("a second run gives another report")
	}
	if last := large.run("explain", "main.tf:301"); !strings.Contains(last.stdout, "Key the instances") {
		t.Errorf("explain has no fix for the last finding:\n%s", last.stdout)
	}
}
