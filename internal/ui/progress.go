package ui

import (
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/util/duration"

	"github.com/mlplat/kubectl-mlplat/internal/health"
	"github.com/mlplat/kubectl-mlplat/internal/phrase"
)

const (
	// liveRows keeps the live display within the window, above which it could not be redrawn.
	liveRows         = 15
	rowsPerComponent = 3
	spinnerFrames    = `|/-\`
	spinnerPeriod    = 200 * time.Millisecond
)

// Progress shows a rollout on stderr: a live display on a terminal, one line per change elsewhere.
// It is safe for concurrent use.
type Progress struct {
	out     io.Writer
	live    bool
	started time.Time

	mu         sync.Mutex
	components []health.ComponentStatus
	// told is the last line seen for each component.
	told    map[string]string
	drawn   int
	spinner *time.Timer
	stopped bool
}

// NewProgress shows nothing until the first Update.
func NewProgress(streams Streams) *Progress {
	return &Progress{
		out: streams.Err, live: Width(streams.Err) > 0 && os.Getenv("TERM") != "dumb",
		started: time.Now(), told: map[string]string{},
	}
}

// Update shows the components' latest state.
func (p *Progress) Update(components []health.ComponentStatus) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.stopped {
		return
	}
	p.components = components
	var news strings.Builder
	for _, c := range components {
		line := progressLine(c)
		last, known := p.told[c.Name]
		p.told[c.Name] = line
		// Neither what was ready all along nor what is yet to be created is news.
		ready := c.Phase == health.Ready
		if line != last && (ready && known || !ready && !p.live && c.LastUpdated != nil) {
			fmt.Fprintln(&news, line)
		}
	}
	p.draw(news.String())
}

// Printf prints a line that stays, above the live display.
func (p *Progress) Printf(format string, args ...any) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.draw(Escape(strings.TrimSuffix(fmt.Sprintf(format, args...), "\n")) + "\n")
}

// Stop removes the live display. Later updates are ignored.
func (p *Progress) Stop() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.stopped, p.components = true, nil
	p.draw("")
}

// draw prints lasting text and then the live display, in one write so that nothing flickers.
func (p *Progress) draw(lasting string) {
	var screen strings.Builder
	if p.drawn > 0 {
		fmt.Fprintf(&screen, "\x1b[%dF\x1b[J", p.drawn)
	}
	screen.WriteString(lasting)
	rows := p.rows()
	for _, row := range rows {
		screen.WriteString(row + "\n")
	}
	fmt.Fprint(p.out, screen.String())

	if p.drawn = len(rows); p.drawn > 0 && p.spinner == nil {
		p.spinner = time.AfterFunc(spinnerPeriod, func() {
			p.mu.Lock()
			defer p.mu.Unlock()
			p.spinner = nil
			p.draw("")
		})
	}
}

// rows is the live display: what is not ready yet, and a total.
func (p *Progress) rows() []string {
	if !p.live {
		return nil
	}
	// A row that the terminal wrapped would throw off the count of lines to erase.
	width := max(Width(p.out)-1, 1)
	var rows []string
	pending := 0
	for _, c := range p.components {
		if c.Phase == health.Ready {
			continue
		}
		pending++
		for _, row := range wrap(progressLine(c), width, min(rowsPerComponent, liveRows-len(rows))) {
			if c.Phase == health.Failed {
				row = Paint(p.out, Red, row)
			}
			rows = append(rows, row)
		}
	}
	if pending == 0 {
		return nil
	}
	elapsed := time.Since(p.started)
	frame := spinnerFrames[int(elapsed/spinnerPeriod)%len(spinnerFrames)]
	total := fmt.Sprintf("%c waiting for %d of %s (%s)", frame, pending, phrase.Count(len(p.components), "component"), duration.HumanDuration(elapsed))
	return append(rows, Paint(p.out, Cyan, fmt.Sprintf("%.*s", width, total)))
}

// wrap indents a line and breaks it at spaces into at most limit rows, since a cause's end often matters most.
func wrap(line string, width, limit int) []string {
	var rows []string
	for rest, indent := []rune(line), "  "; len(rest) > 0 && len(rows) < limit; indent = "    " {
		end := min(len(rest), max(width-len(indent), 1))
		for space := end; end < len(rest) && space > end/2; space-- {
			if rest[space] == ' ' {
				end = space
				break
			}
		}
		rows = append(rows, fmt.Sprintf("%.*s", width, indent+string(rest[:end])))
		rest = []rune(strings.TrimLeft(string(rest[end:]), " "))
	}
	return rows
}

func progressLine(c health.ComponentStatus) string {
	line := fmt.Sprintf("%s: %s %d/%d", c.Name, c.Phase, c.Ready, c.Desired)
	if c.Message != "" {
		line += ", " + c.Message
	}
	return Escape(line)
}
