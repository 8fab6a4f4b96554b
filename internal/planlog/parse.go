// Package planlog reads the log of a failed plan or apply, and finds the causes of its errors.
package planlog

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"tfknown-ls/internal/analysis/dialect"
	"tfknown-ls/internal/source"
)

// MaxSize is the size in bytes of the largest log that is read.
const MaxSize = 64 << 20

// maxDetailLines bounds an error whose end is not marked.
const maxDetailLines = 40

// Log is what was recognised in a log.
type Log struct {
	// Errors has each once, in the order of the log.
	Errors []Error
	// Engine is the zero Engine unless the log gives the version.
	Engine dialect.Engine

	text  string
	index index
}

// Error is one of the engine's errors.
type Error struct {
	// Summary is its heading, without any values.
	Summary string
	// File is relative to the folder in which the engine ran. It is empty if no place is given.
	File string
	Line int

	// block is what the place is in, as an address: aws_vpc.main for `resource "aws_vpc" "main"`.
	// code is the text of its line, without spaces.
	block, code string
	// detail joins the rest of the text, of every time that the error was printed.
	detail string
}

var (
	// gh run view --log prints ESC as ^[, and other viewers as U+FFFD.
	colourCodes = regexp.MustCompile(`(?:\x1b|\^\[|\x{FFFD})\[[0-9;]*[A-Za-z]`)
	// Where ESC was dropped, only the codes that the engines and Terragrunt use can be told from text.
	bareColourCodes = regexp.MustCompile(`\[(?:[014]|[39][0-9]|[0-9]+;[0-9;]+)m`)
	versionLine     = regexp.MustCompile(`\b(Terraform|OpenTofu) v?(\d+\.\d+\.\d+)\b`)
	// A pipeline, Terragrunt and the engine's own frame each put their words before a line.
	headingLine    = regexp.MustCompile(`^(.*?[\s│|\]])??(Error|Warning): (.+)`)
	placeLine      = regexp.MustCompile(`\bon (\S.*?) line (\d{1,9})(?:, in (.+))?:\s*$`)
	variableHeader = regexp.MustCompile(`^variable +"?([\w-]+)`)
	// A provider's summary goes on to quote names and values.
	summaryValues = regexp.MustCompile(`\s*[:("'=].*`)
	// The engine's own summaries quote keywords, which are no values.
	quotedKeywords = strings.NewReplacer("'for'", "for", "'to'", "to")
	blockAddress   = strings.NewReplacer(`resource "`, "", `variable "`, "var.", `"`, "", " ", ".")
)

// Parse reads a log that is plain, coloured or JSON, from an engine or Terragrunt.
func Parse(raw []byte) (*Log, error) {
	if len(raw) > MaxSize {
		return nil, fmt.Errorf("it is over the limit of %d MiB", MaxSize>>20)
	}
	var lines []string
	for line := range strings.Lines(string(source.Decode(raw))) {
		lines = append(lines, plainLines(line)...)
	}
	log := &Log{text: strings.Join(lines, "\n")}
	if match := versionLine.FindStringSubmatch(log.text); match != nil {
		log.Engine, _ = dialect.Parse(strings.ToLower(match[1]) + "-" + match[2]) // else it is detected
	}
	// The same error is printed for each instance, and once more by Terragrunt.
	positions := map[Error]int{}
	var details [][]string
	for i, line := range lines {
		heading := findHeading(line)
		if heading == nil || heading[2] != "Error" {
			continue
		}
		found, detail := parseError(heading, lines[i+1:])
		position, seen := positions[found]
		if !seen {
			position, positions[found] = len(log.Errors), len(log.Errors)
			log.Errors, details = append(log.Errors, found), append(details, nil)
		}
		details[position] = append(details[position], detail...)
	}
	for i, words := range details {
		log.Errors[i].detail = strings.Join(words, " ")
	}
	log.index = newIndex(log.Errors)
	return log, nil
}

func findHeading(line string) []string {
	if !strings.Contains(line, "Error: ") && !strings.Contains(line, "Warning: ") {
		return nil // most lines, and far quicker to tell
	}
	return headingLine.FindStringSubmatch(line)
}

// parseError returns the error under a heading, and the words of its detail.
func parseError(heading, following []string) (found Error, detail []string) {
	summary := quotedKeywords.Replace(printable(strings.TrimSpace(heading[3])))
	found.Summary = summaryValues.ReplaceAllString(summary, "")
	detail = strings.Fields(summary[len(found.Summary):]) // a cycle lists its members there
	margin := len(strings.Fields(heading[1]))
	for _, line := range following[:min(len(following), maxDetailLines)] {
		if findHeading(line) != nil || strings.Contains(line, "╵") {
			break
		}
		if place := placeLine.FindStringSubmatch(line); place != nil && found.File == "" {
			found.File, found.block = strings.ReplaceAll(printable(place[1]), `\`, "/"), blockAddress.Replace(place[3])
			found.Line, _ = strconv.Atoi(place[2]) // the pattern admits only numbers that fit
		} else if _, code, isCode := strings.Cut(" "+line, fmt.Sprintf(" %d: ", found.Line)); isCode && found.code == "" {
			found.code = withoutSpace(code)
			if name := variableHeader.FindStringSubmatch(code); name != nil && found.block == "" {
				found.block = "var." + name[1] // the engines name no block for its own header
			}
		} else if words := strings.Fields(line); len(words) > margin {
			detail = append(detail, words[margin:]...)
		}
	}
	return found, detail
}

func withoutSpace(text string) string { return strings.Join(strings.Fields(text), "") }

// jsonLine is a line of `plan -json`, or with Msg one of Terragrunt's JSON log.
type jsonLine struct {
	Message    string `json:"@message"`
	Msg        string
	WorkingDir string `json:"working-dir"`
	Diagnostic *struct {
		Detail string
		Range  struct {
			Filename string
			Start    struct{ Line int }
		}
		Snippet struct {
			Context, Code string
			StartLine     int `json:"start_line"`
		}
	}
}

// plainLines turns a line into those that a plain log would have for it.
func plainLines(line string) []string {
	var decoded jsonLine
	line = colourCodes.ReplaceAllString(strings.TrimRight(line, "\r\n"), "")
	start := strings.Index(line, `{"`)
	if start < 0 || json.Unmarshal([]byte(line[start:]), &decoded) != nil || decoded.Message+decoded.Msg == "" {
		if strings.Contains(line, "[0m") { // each coloured line has this reset
			line = bareColourCodes.ReplaceAllString(line, "")
		}
		return []string{line}
	}
	if decoded.Msg != "" {
		var lines []string
		for inner := range strings.Lines(decoded.Msg) {
			for _, plain := range plainLines(inner) {
				lines = append(lines, "["+decoded.WorkingDir+"] "+plain)
			}
		}
		return lines
	}
	lines := []string{decoded.Message}
	if d := decoded.Diagnostic; d != nil {
		if d.Range.Filename != "" {
			place := fmt.Sprintf("on %s line %d, in %s", d.Range.Filename, d.Range.Start.Line, d.Snippet.Context)
			lines = append(lines, strings.TrimSuffix(place, ", in ")+":")
		}
		for i, code := range strings.Split(d.Snippet.Code, "\n") {
			lines = append(lines, fmt.Sprintf("%d: %s", d.Snippet.StartLine+i, code))
		}
		lines = slices.Concat(lines, strings.Split(d.Detail, "\n"), []string{"╵"})
	}
	return lines
}

// printable drops the control characters of a text that is shown to the user.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return -1
		}
		return r
	}, text)
}

// mentions reports whether the log names a folder, as a pipeline's command or Terragrunt's prefix does.
func (l *Log) mentions(name string) bool {
	isInName := func(c byte) bool {
		return c == '-' || c == '_' || c >= '0' && c <= '9' || c|0x20 >= 'a' && c|0x20 <= 'z'
	}
	for rest := l.text; name != "." && name != ""; {
		before, after, found := strings.Cut(rest, name)
		if !found {
			break
		}
		if (before == "" || !isInName(before[len(before)-1])) && (after == "" || !isInName(after[0])) {
			return true
		}
		rest = after
	}
	return false
}
