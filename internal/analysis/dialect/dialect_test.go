package dialect

import "testing"

func TestParse(t *testing.T) {
	for name, want := range map[string]string{
		"terraform-1.5.7":       "terraform-1.5.7",
		"terraform-1.9":         "terraform-1.9.0",
		"terraform-v1.16.0-rc1": "terraform-1.16.0",
		"terraform":             "terraform-1.15.5",
		"tofu":                  "opentofu-1.11.5",
	} {
		if engine, err := Parse(name); err != nil || engine.String() != want {
			t.Errorf("Parse(%q) = %v, %v; want %s", name, engine, err, want)
		}
	}
	for _, name := range []string{"", "1.5.7", "terraform-", "terraform-1", "pulumi-3.0.0"} {
		if engine, err := Parse(name); err == nil {
			t.Errorf("Parse(%q) = %v; want an error", name, engine)
		}
	}
}

func TestReleasesOutOfRangeGetTheNearestRules(t *testing.T) {
	for _, product := range []Product{Terraform, OpenTofu} {
		oldest := Releases(product)[0]
		if ancient := (Engine{product, 0, 12, 31}); ancient.Rules() != oldest.Rules() || !ancient.Since(0, 0) {
			t.Errorf("%v does not behave as %v", ancient, oldest)
		}
		announced := Engine{product, 1, 16, 0}
		for _, future := range []Engine{{product, 1, 99, 0}, {product, 2, 0, 0}} {
			if future.Rules() != announced.Rules() {
				t.Errorf("%v does not behave as %v", future, announced)
			}
		}
	}
}
