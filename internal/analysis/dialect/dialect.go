// Package dialect names the engines and says where their plan-time rules differ.
package dialect

import (
	"fmt"
	"regexp"
	"strconv"
)

// Product is Terraform or OpenTofu.
type Product string

// The products, as they are spelt in an engine's name.
const (
	Terraform Product = "terraform"
	OpenTofu  Product = "opentofu"
)

// Engine is one release of a product.
type Engine struct {
	Product             Product
	Major, Minor, Patch int
}

var engineName = regexp.MustCompile(`^(terraform|opentofu|tofu)(?:-v?(\d{1,4})\.(\d{1,4})(?:\.(\d{1,4}))?(?:-[0-9A-Za-z.]+)?)?$`)

// Parse reads a name such as terraform-1.15.5 or opentofu-1.11. A product alone means its newest release.
func Parse(name string) (Engine, error) {
	match := engineName.FindStringSubmatch(name)
	if match == nil {
		return Engine{}, fmt.Errorf("%q is not an engine: write it like terraform-1.15.5 or opentofu-1.11.5", name)
	}
	product := OpenTofu
	if match[1] == string(Terraform) {
		product = Terraform
	}
	if match[2] == "" {
		return Newest(product), nil
	}
	number := func(digits string) int {
		n, _ := strconv.Atoi(digits) // a missing patch number is zero
		return n
	}
	return Engine{product, number(match[2]), number(match[3]), number(match[4])}, nil
}

// Releases lists a release of each minor version up to the newest that is measured, oldest first.
// Later ones apply only where they are asked for, by name or by required_version.
func Releases(product Product) []Engine {
	first, patches := oldestTerraform, []int{10, 7, 7, 6, 5, 5, 8, 5, 4, 2, 5, 9, 5}
	if product == OpenTofu {
		first, patches = oldestOpenTofu, []int{3, 10, 11, 4, 9, 5}
	}
	releases := make([]Engine, len(patches))
	for i, patch := range patches {
		releases[i] = Engine{product, 1, first + i, patch}
	}
	return releases
}

// Newest is the latest release whose rules are measured.
func Newest(product Product) Engine {
	releases := Releases(product)
	return releases[len(releases)-1]
}

// Version is the release number, such as 1.15.5.
func (e Engine) Version() string { return fmt.Sprintf("%d.%d.%d", e.Major, e.Minor, e.Patch) }

// String is the name that Parse reads.
func (e Engine) String() string { return string(e.Product) + "-" + e.Version() }

// Title is the product's name in prose.
func (p Product) Title() string {
	if p == OpenTofu {
		return "OpenTofu"
	}
	return "Terraform"
}

// Never stands for a minor version that has not come.
const Never = 1 << 30

// The oldest minor versions with rules of their own.
const (
	oldestTerraform = 3
	oldestOpenTofu  = 6
)

// Since reports whether the engine is at least Terraform 1.terraform or OpenTofu 1.openTofu.
// A release before the oldest known one counts as that.
func (e Engine) Since(terraform, openTofu int) bool {
	minor, oldest := terraform, oldestTerraform
	if e.Product == OpenTofu {
		minor, oldest = openTofu, oldestOpenTofu
	}
	return minor != Never && (minor <= oldest || e.Major > 1 || e.Major == 1 && e.Minor >= minor)
}
