package reads

import (
	"fmt"
	"hash/maphash"
	"io/fs"
	"strings"

	"tfknown-ls/internal/analysis/plan"
)

// fileLog notes what was asked of the files, with a hash of each answer.
type fileLog struct {
	plan.Sources
	answers map[question]uint64
}

type question struct {
	method        method
	path, pattern string
}

type method uint8

const (
	readFile method = iota
	stat
	glob
	mayAppear
)

func (l *fileLog) ReadFile(path string) ([]byte, error) {
	content, err := l.Sources.ReadFile(path)
	l.note(question{method: readFile, path: path}, err, func() []byte { return content })
	return content, err
}

func (l *fileLog) Stat(path string) (fs.FileInfo, error) {
	info, err := l.Sources.Stat(path)
	l.note(question{method: stat, path: path}, err, func() []byte { return fmt.Append(nil, info.Mode(), info.Size()) })
	return info, err
}

func (l *fileLog) Glob(dir, pattern string) ([]string, error) {
	matches, err := l.Sources.Glob(dir, pattern)
	l.note(question{glob, dir, pattern}, err, func() []byte { return []byte(strings.Join(matches, "\x00")) })
	return matches, err
}

func (l *fileLog) MayAppear(path string) bool {
	may := l.Sources.MayAppear(path)
	l.note(question{method: mayAppear, path: path}, nil, func() []byte { return fmt.Append(nil, may) })
	return may
}

func (l *fileLog) note(q question, err error, answer func() []byte) {
	switch _, known := l.answers[q]; {
	case known:
	case err != nil:
		l.answers[q] = ^maphash.String(seed, err.Error())
	default:
		l.answers[q] = maphash.Bytes(seed, answer())
	}
}

// confirm asks earlier questions again, and reports whether the answers are the same. That also
// tells the caller's Sources that the verdicts which are kept still depend on those files.
func (l *fileLog) confirm(earlier map[question]uint64) bool {
	same := true
	for q, answer := range earlier {
		switch q.method { // note has the results
		case readFile:
			_, _ = l.ReadFile(q.path)
		case stat:
			_, _ = l.Stat(q.path)
		case glob:
			_, _ = l.Glob(q.path, q.pattern)
		case mayAppear:
			l.MayAppear(q.path)
		}
		same = same && l.answers[q] == answer
	}
	return same
}
