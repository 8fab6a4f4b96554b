package value

import (
	"slices"
	"strconv"
	"testing"

	"github.com/zclconf/go-cty/cty"
)

func names(trail *Trail) []string {
	var all []string
	for _, step := range trail.Steps() {
		all = append(all, step.Name)
	}
	return all
}

func computed(name string) *Value {
	return NewUnknown(cty.UnknownVal(cty.String), Begin(Step{Kind: Created, Name: name}))
}

func TestAnElementTakesTheStepsAndMarksOfItsCollections(t *testing.T) {
	inner := NewSequence(Tuple, []*Value{Of(cty.True), computed("origin")}).Via(Step{Name: "inner"})
	outer := NewObject(map[string]*Value{"ids": inner}).Via(Step{Name: "outer"}).WithMarks(Sensitive)

	for how, element := range map[string]*Value{"taken out": outer.Get("ids").Element(1), "surveyed": Examine(outer).Unknown} {
		if got, want := names(element.Trail), []string{"origin", "inner", "outer"}; !slices.Equal(got, want) {
			t.Errorf("%s: trail %v, want %v", how, got, want)
		}
		if !element.Is(Sensitive) || !element.WithoutMarks(Sensitive).Is(Private) {
			t.Errorf("%s: marks %b, want sensitive and private", how, element.Marks)
		}
	}
}

func TestTheMostCertainCauseIsBlamed(t *testing.T) {
	doubted := computed("doubted").Via(Step{Note: &Note{Doubt: "no schema of %s is in sight, so %s is assumed to be computed"}})
	impure := NewUnknown(cty.DynamicVal, Begin(Step{Kind: Impure, Name: "timestamp"}))
	if got := names(Examine(doubted, computed("plain")).Unknown.Trail)[0]; got != "plain" {
		t.Errorf("blamed %s, want plain", got)
	}
	if got := names(Examine(computed("plain"), impure, doubted).Unknown.Trail)[0]; got != "timestamp" {
		t.Errorf("blamed %s, want timestamp", got)
	}
}

func TestJoinKeepsOnlyWhatCanGoWrong(t *testing.T) {
	flag := Inputs{{Name: "var.flag"}}
	a, b := Of(cty.StringVal("a")), Of(cty.StringVal("b"))
	for name, test := range map[string]struct {
		arms []*Value
		want Kind
	}{
		"equal constants":     {[]*Value{a, a}, Known},
		"different constants": {[]*Value{a, b}, Opaque},
		"an unknown":          {[]*Value{a, computed("id")}, OneOf},
		"a null":              {[]*Value{a, Of(cty.NullVal(cty.String))}, OneOf},
		"unknown or an error": {[]*Value{computed("id"), NewFailed(&Fault{}, nil)}, OneOf},
	} {
		joined := Join(flag, test.arms...)
		if joined.Kind != test.want || !slices.Equal(joined.Inputs, flag) || Examine(joined).Unknown != nil {
			t.Errorf("%s: kind %d with inputs %v, want %d and no certain unknown", name, joined.Kind, joined.Inputs, test.want)
		}
	}
}

func TestManyArmsLoseNoSuspicion(t *testing.T) {
	var arms []*Value
	for i := range 10 * maxArms {
		arms = append(arms, NewObject(map[string]*Value{strconv.Itoa(i): computed("id")}))
	}
	joined := Join(nil, arms...)
	if survey := Examine(joined); len(joined.Arms()) > maxArms || survey.Suspect == nil || survey.Unsure != nil || survey.Unknown != nil {
		t.Errorf("%d arms, survey %+v; want at most %d, and only a suspect", len(joined.Arms()), survey, maxArms)
	}
}

func TestALazyElementIsFetchedOnceAndOnlyWhenNeeded(t *testing.T) {
	var fetched []int
	lazy := NewLazy(Lazy{Shape: Object, Keys: []string{"a", "b"}, Traits: LazyPart, Fetch: func(i int) *Value {
		fetched = append(fetched, i)
		return Of(cty.Zero)
	}})
	Join(nil, lazy, Of(cty.EmptyObjectVal))
	lazy.Via(Step{}).Get("b")
	lazy.Get("b")
	if !slices.Equal(fetched, []int{1}) {
		t.Errorf("fetched %v, want only element 1", fetched)
	}
}
