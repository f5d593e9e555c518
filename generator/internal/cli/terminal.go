package cli

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/signal"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"golang.org/x/term"

	"github.com/pregen-dev/pregen/generator/internal/diag"
)

// untilInterrupt returns a context that ends when the process is told to, for work that must clean up first.
func untilInterrupt() (context.Context, context.CancelFunc) {
	return signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
}

func isTerminal(stream any) bool {
	file, isFile := stream.(*os.File)
	return isFile && term.IsTerminal(int(file.Fd()))
}

func paletteOf(stream io.Writer) diag.Palette {
	return diag.Palette(isTerminal(stream) && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb")
}

// progress shows, on a terminal, the stage of a run that has passed a second.
type progress struct {
	stage atomic.Value
	stop  func()
}

func newProgress(stderr io.Writer) *progress {
	p := &progress{stop: func() {}}
	if !isTerminal(stderr) {
		return p
	}
	stopping, stopped := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(stopped)
		p.draw(stderr, stopping)
	}()
	p.stop = sync.OnceFunc(func() {
		close(stopping)
		<-stopped
	})
	return p
}

func (p *progress) show(stage string) { p.stage.Store(stage) }

// draw pads with blanks rather than erase with an escape, which NO_COLOR's users may not want.
func (p *progress) draw(stderr io.Writer, stopping <-chan struct{}) {
	const width = 40
	ticker := time.NewTicker(time.Second)
	defer ticker.Stop()
	for seconds := 1; ; seconds++ {
		select {
		case <-ticker.C:
			_, _ = fmt.Fprintf(stderr, "\r%-*s", width, fmt.Sprintf("pregen: %v (%d s)", p.stage.Load(), seconds))
		case <-stopping:
			if seconds > 1 {
				_, _ = fmt.Fprintf(stderr, "\r%*s\r", width, "")
			}
			return
		}
	}
}
