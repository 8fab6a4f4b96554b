package prior

import (
	"testing"

	"github.com/zclconf/go-cty/cty"

	"tfknown-ls/internal/analysis/provider"
	"tfknown-ls/internal/analysis/value"
)

func TestOnlyWhatIsWrittenOutMakesADifference(t *testing.T) {
	t.Parallel()
	text := func(s string) *value.Value { return value.Of(cty.StringVal(s)) }
	input := func(name string) *value.Value { return value.OfInput(&value.Input{Name: name, Type: cty.String}) }
	made := func(operation any, operands ...*value.Value) *value.Value {
		return value.NewOpaque(cty.String, nil).WithTerm(&value.Term{Operation: operation, Operands: operands})
	}
	joined := func(parts ...*value.Value) *value.Value { return made(value.Concatenation{}, parts...) }
	list := func(elements ...*value.Value) *value.Value { return value.NewSequence(value.Tuple, elements) }
	keyed := func(key string, element *value.Value) *value.Value {
		return value.NewObject(map[string]*value.Value{key: element})
	}
	x, y := input("var.x"), input("var.y")
	for name, c := range map[string]struct {
		given, held     *value.Value
		strict, lenient Comparison
	}{
		"one input":             {x, x, Same, Same},
		"two inputs":            {x, y, Undecided, Undecided},
		"input made literal":    {text("a"), x, Undecided, Undecided},
		"same function":         {made("lower", x), made("lower", x), Same, Same},
		"other function":        {made("lower", x), made("upper", x), Undecided, Undecided},
		"other operand":         {made("trim", x, text("a")), made("trim", x, text("b")), Undecided, Undecided},
		"other suffix":          {joined(x, text("-a")), joined(y, text("-b")), Different, Different},
		"longer suffix":         {joined(x, text("-a")), joined(x, text("a")), Different, Different},
		"another input's end":   {joined(x, text("-a")), joined(y, text("a")), Undecided, Undecided},
		"moved affix":           {joined(x, text("a")), joined(text("a"), x), Undecided, Undecided},
		"layout of a document":  {joined(text("{ "), x), joined(text("{"), x), Undecided, Undecided},
		"hash of another":       {made("md5", joined(x, text("a"))), made("md5", joined(x, text("b"))), Different, Different},
		"encoding of another":   {made("jsonencode", list(x, text("a"))), made("jsonencode", list(x, text("b"))), Different, Undecided},
		"known part differs":    {list(x, text("a")), list(x, text("b")), Different, Undecided},
		"other order":           {list(x, text("a")), list(text("a"), x), Undecided, Same},
		"one more element":      {list(x, y), list(x), Different, Undecided},
		"key that may be null":  {keyed("a", x), keyed("b", x), Undecided, Undecided},
		"key that is not null":  {keyed("a", x.WithView(value.NotNull(cty.String))), keyed("b", x), Different, Different},
		"what was not analysed": {text("a"), value.NewUnsure(&value.Gap{}), Undecided, Undecided},
	} {
		for like, want := range map[provider.Likeness]Comparison{provider.SameButBlanks: c.strict, provider.NothingMore: c.lenient} {
			if got := newComparer().compare(c.given, c.held, like); got != want {
				t.Errorf("%s, with likeness %d: %d, want %d", name, like, got, want)
			}
		}
	}
}

func TestSharedOperandsAreComparedOnce(t *testing.T) {
	t.Parallel()
	x := value.OfInput(&value.Input{Name: "var.x", Type: cty.String})
	doubled := func() *value.Value {
		v := x
		for range 200 {
			v = value.NewOpaque(cty.String, nil).WithTerm(&value.Term{Operation: value.Concatenation{}, Operands: []*value.Value{v, v}})
		}
		return v
	}
	if got := newComparer().compare(doubled(), doubled(), provider.Identical); got != Same {
		t.Errorf("got %d, want the same", got)
	}
}
