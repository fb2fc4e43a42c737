// Package crashlog finds, in the log of a container that did not come up, the lines that say why.
package crashlog

import (
	"regexp"
	"slices"
	"strings"
)

const (
	// messageLines bounds an error whose message goes on over several lines.
	messageLines = 4
	// laterErrors is how many more are kept. A wrapper often words the first one better.
	laterErrors = 3
	// The end of a log is all that there is to show without an error, and a safety net with one.
	endLines, endLinesAfterError = 20, 5
)

// Report is what is worth reading in a log.
type Report struct {
	// FirstError is the message of the first error, and Later has the first line of each different one after it.
	FirstError, Later []string
	// End has the log's last lines, without stack frames and what is shown above.
	End []string
	// Known is set for a failure that we know the fix of.
	Known *Failure
}

// Summary gives the first error on one line, after the plain cause if that is known.
func (r Report) Summary() string {
	message := strings.Join(strings.Fields(strings.Join(r.FirstError, " ")), " ")
	if r.Known != nil {
		return r.Known.Cause + ": " + message
	}
	return message
}

// line is one line of a log, without what the process and its logger put in front.
type line struct {
	text string
	// process and level are what was taken off, as in "(EngineCore pid=21)" and "ERROR".
	process, level string
	isFrame        bool
}

// harmless reports whether the program itself took the line lightly. vLLM logs whole tracebacks as warnings.
func (l line) harmless() bool { return l.level == "DEBUG" || l.level == "INFO" || l.level == "WARNING" }

// Read looks for the first error, since processes that die one after another each print their own.
func Read(log string) Report {
	lines := parse(log)
	errors := findErrors(lines)
	known, evidence := recognize(lines, errors)
	report := Report{Known: known}
	if len(errors) == 0 && known != nil {
		errors = []int{evidence}
	}
	if len(errors) == 0 {
		report.End = lastLines(lines, endLines, nil)
		return report
	}

	report.FirstError = messageAt(lines, errors)
	shown := slices.Clone(report.FirstError)
	later := errors[1:]
	if known != nil && evidence > errors[0] {
		later = slices.Concat([]int{evidence}, later)
	}
	for _, i := range later {
		if text := lines[i].text; len(report.Later) < laterErrors && !slices.Contains(shown, text) {
			report.Later, shown = append(report.Later, text), append(shown, text)
		}
	}
	report.End = lastLines(lines, endLinesAfterError, shown)
	return report
}

func parse(log string) []line {
	color := regexp.MustCompile(`\x1b\[[0-9;]*m`)
	prefix := regexp.MustCompile(`^((?:\([^()]*pid=\d+[^()]*\) ?|\[rank\d+\]: ?)*)` +
		`(?:(DEBUG|INFO|WARNING|ERROR|CRITICAL) \d\d-\d\d [\d:.]+ \[?[\w./]+:\d+\] ?)?`)
	javaOrCaret := regexp.MustCompile(`^\s+(at \S+ ?\(|\.\.\. \d+ more|[~^]+$)`)

	var lines []line
	inFrame := map[string]bool{}
	for raw := range strings.Lines(color.ReplaceAllString(log, "")) {
		raw = strings.TrimRight(raw, " \r\n")
		// A progress bar draws over itself.
		raw = raw[strings.LastIndexByte(raw, '\r')+1:]
		parts := prefix.FindStringSubmatch(raw)
		l := line{text: raw[len(parts[0]):], process: strings.TrimSpace(parts[1]), level: parts[2]}
		// Python sets in a frame's source under the line that names its file.
		inFrame[l.process] = strings.HasPrefix(l.text, `  File "`) || inFrame[l.process] && strings.HasPrefix(l.text, "    ")
		l.isFrame = inFrame[l.process] || javaOrCaret.MatchString(l.text) || l.text == "Traceback (most recent call last):"
		lines = append(lines, l)
	}
	return lines
}

// findErrors returns the positions of exceptions and fatal errors or, if there are none, of lines logged as errors.
func findErrors(lines []line) []int {
	fatal := regexp.MustCompile(`^(Caused by: |Exception in thread "[^"]*" )?([\w$]+\.)*\w*(Error|Exception)(: |$)` +
		`|^(panic|fatal|fatal error|[\w. -]+: error): |\bFATAL\b|^\s+what\(\): `)
	logged := regexp.MustCompile(`\bERROR\b|^E\d{4} |(?i:\berror( loading model)?: |"level": ?"(error|fatal)"|level=(error|fatal))`)
	var fatalAt, loggedAt []int
	for i, l := range lines {
		switch {
		case l.isFrame || l.harmless() || l.text == "":
		case fatal.MatchString(l.text):
			fatalAt = append(fatalAt, i)
		case l.level != "" || logged.MatchString(l.text):
			loggedAt = append(loggedAt, i)
		}
	}
	if len(fatalAt) > 0 {
		return fatalAt
	}
	return loggedAt
}

// messageAt returns the first of the errors with the lines that continue it.
func messageAt(lines []line, errors []int) []string {
	at := errors[0]
	first := lines[at]
	if !strings.Contains(first.text, " ") {
		// A bare AssertionError says nothing without the statement that raised it.
		return append(lastFrame(lines[:at], first.process), first.text)
	}
	message := []string{first.text}
	for i := at + 1; i < len(lines) && len(message) < messageLines; i++ {
		next := lines[i]
		if next.text == "" || next.isFrame || next.process != first.process || next.level != first.level || slices.Contains(errors, i) {
			break
		}
		message = append(message, next.text)
	}
	return message
}

func lastFrame(lines []line, process string) []string {
	var frame []string
	for _, l := range slices.Backward(lines) {
		if l.process != process || strings.Trim(l.text, " ~^") == "" {
			continue
		}
		if !l.isFrame {
			break
		}
		frame = slices.Insert(frame, 0, l.text)
		if strings.HasPrefix(l.text, `  File "`) {
			return frame
		}
	}
	return nil
}

func lastLines(lines []line, count int, shown []string) []string {
	var end []string
	for _, l := range slices.Backward(lines) {
		if l.isFrame || l.text == "" {
			continue
		}
		if count--; count < 0 {
			break
		}
		if !slices.Contains(shown, l.text) {
			end = slices.Insert(end, 0, l.text)
		}
	}
	return end
}
