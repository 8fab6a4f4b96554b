//go:build engines

package oracle

import (
	"os"
	"testing"

	"tfknown-ls/internal/testing/casefile"
)

var engines *Oracle

func TestMain(m *testing.M) { os.Exit(Main(m, &engines)) }

func TestCountIsKnownOnceItsSourceIsApplied(t *testing.T) {
	for _, engine := range Engines {
		t.Run(engine, func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			files := casefile.Files{
				"main.tf":     "module \"pet\" { source = \"./pet\" }\nresource \"null_resource\" \"a\" { count = length(module.pet.id) }\n",
				"pet/main.tf": "resource \"random_pet\" \"a\" {}\noutput \"id\" { value = random_pet.a.id }\n",
			}
			if err := files.Extract(dir); err != nil {
				t.Fatal(err)
			}
			expect := func(want string) func(Result, error) {
				return func(result Result, err error) {
					t.Helper()
					if got := casefile.Describe(result.Outcomes()); err != nil || got != want {
						t.Fatalf("got %q (%v), want %q", got, err, want)
					}
				}
			}
			expect("unknown-count main.tf:2")(engines.Plan(t.Context(), engine, dir))
			expect("ok")(engines.Apply(t.Context(), engine, dir, "-target=module.pet"))
			expect("ok")(engines.Plan(t.Context(), engine, dir, "-out=saved"))
			expect("ok")(engines.Apply(t.Context(), engine, dir, "saved"))
		})
	}
}

func TestAWSPlansAgainstTheStandIn(t *testing.T) {
	dir := t.TempDir()
	files := casefile.Files{"main.tf": `data "aws_caller_identity" "me" {}
resource "aws_sqs_queue" "a" { count = data.aws_caller_identity.me.account_id == "123456789012" ? 1 : -1 }
resource "terraform_data" "b" { for_each = toset(aws_sqs_queue.a[*].arn) }
`}
	if err := files.Extract(dir); err != nil {
		t.Fatal(err)
	}
	result, err := engines.Plan(t.Context(), casefile.FixEngine, dir)
	if got, want := casefile.Describe(result.Outcomes()), "unknown-for-each main.tf:3"; err != nil || got != want {
		t.Errorf("got %q (%v), want %q", got, err, want)
	}
}
