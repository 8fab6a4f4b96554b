package explain

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"
)

// few is the number of items that a sentence lists before it counts the rest.
const few = 5

// show writes a constant on one line, cut short if it is long.
func show(constant cty.Value) string {
	const maxRunes = 120
	if constant.Type() == cty.Number && !constant.IsNull() {
		number, _ := constant.AsBigFloat().Float64()
		return strconv.FormatFloat(number, 'g', 15, 64)
	}
	text := string(hclwrite.TokensForValue(constant).Bytes())
	if lines := strings.Split(text, "\n"); len(lines) > 1 {
		for i, line := range lines {
			name, rest, isEntry := strings.Cut(strings.TrimSpace(line), " = ")
			if lines[i] = strings.TrimSpace(name); isEntry {
				lines[i] += " = " + rest
			}
		}
		text = strings.NewReplacer("{, ", "{ ", ", }", " }").Replace(strings.Join(lines, ", "))
	}
	return cut(text, maxRunes)
}

// cut shortens a long text.
func cut(text string, maxRunes int) string {
	if runes := []rune(text); len(runes) > maxRunes {
		return string(runes[:maxRunes]) + "…"
	}
	return text
}

// enumerate joins items as a sentence does.
func enumerate(items []string) string {
	if len(items) > few+1 {
		items = append(slices.Clone(items[:few]), fmt.Sprintf("%d more", len(items)-few))
	}
	last := len(items) - 1
	if last < 1 {
		return cmp.Or(items...)
	}
	return strings.Join(items[:last], ", ") + " and " + items[last]
}

func quantity(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
