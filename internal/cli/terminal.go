package cli

import (
	"fmt"
	"os"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/term"
)

func isTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

func (p *Process) useColor(when string) bool {
	if when != "auto" {
		return when == "always"
	}
	// The old Windows console prints colour sequences as they are.
	isOldConsole := runtime.GOOS == "windows" && p.getenv("WT_SESSION")+p.getenv("TERM")+p.getenv("TERM_PROGRAM") == ""
	return isTerminal(p.Stdout) && p.getenv("NO_COLOR") == "" && p.getenv("TERM") != "dumb" && !isOldConsole
}

// progress tells on stderr how far a long run has come. A short run prints nothing.
type progress struct {
	done, total atomic.Int64
	// stop erases the progress line, and returns when nothing more will be printed.
	stop func()
}

// startProgress takes the format of the line, which is given done and total.
func (p *Process) startProgress(format string) *progress {
	if isTerminal(p.Stderr) {
		return p.showProgress(format, 500*time.Millisecond, true)
	}
	return p.showProgress(format, 10*time.Second, false)
}

func (p *Process) showProgress(format string, interval time.Duration, overwrite bool) *progress {
	quit, ended := make(chan struct{}), make(chan struct{})
	shown := &progress{stop: sync.OnceFunc(func() { close(quit); <-ended })}
	go func() {
		defer close(ended)
		ticker := time.NewTicker(interval)
		defer ticker.Stop()
		for width := 0; ; {
			select {
			case <-quit:
				if width > 0 {
					_, _ = fmt.Fprintf(p.Stderr, "\r%*s\r", width, "")
				}
				return
			case <-ticker.C:
			}
			line := "Looking for modules"
			if total := shown.total.Load(); total > 0 {
				line = fmt.Sprintf(format, shown.done.Load(), total)
			}
			if overwrite {
				width = max(width, len(line))
				_, _ = fmt.Fprintf(p.Stderr, "\r%-*s", width, line)
			} else {
				p.note("%s", line)
			}
		}
	}()
	return shown
}
