package funcs

import (
	"fmt"
	"time"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"

	"tfknown-ls/internal/analysis/dialect"
)

// unknownUntilApply is timestamp and uuid as a plan sees them.
func unknownUntilApply(dialect.Engine) function.Function {
	return fixed(cty.String, nil, func([]cty.Value) (cty.Value, error) { return cty.UnknownVal(cty.String), nil })
}

// PlanTimestamp is the function whose result is known to each plan, and new in each.
const PlanTimestamp = "plantimestamp"

func planTimestamp(dialect.Engine) function.Function {
	return fixed(cty.String, nil, func([]cty.Value) (cty.Value, error) {
		return cty.NilVal, fmt.Errorf("%w: it is the time of the plan", ErrOutOfSight)
	})
}

func timeCompare(dialect.Engine) function.Function {
	return fixed(cty.Number, stringParams("timestamp_a", "timestamp_b"), func(args []cty.Value) (cty.Value, error) {
		var times [2]time.Time
		for i, arg := range args {
			var err error
			if times[i], err = time.Parse(time.RFC3339, arg.AsString()); err != nil {
				return cty.NilVal, function.NewArgErrorf(i, "an RFC 3339 timestamp is required")
			}
		}
		return cty.NumberIntVal(int64(times[0].Compare(times[1]))), nil
	})
}

// takingTimestamp builds a function that has a timestamp for the argument at position.
func takingTimestamp(f function.Function, position int) builder {
	return func(engine dialect.Engine) function.Function {
		if strictTimestamps.in(engine) {
			return f
		}
		return rewriting(f, position, func(text string) (string, error) {
			parsed, err := time.Parse(time.RFC3339, text)
			return parsed.Format(time.RFC3339Nano), err
		})
	}
}
