package ui

import (
	"fmt"
	"regexp"
	"strings"
)

// LogPrinter returns a function that prints one line of a pod's log. It is not safe for concurrent use.
// A terminal gets the text escaped, and a colour for each pod; a pipe gets the text as it was logged.
func (s Streams) LogPrinter(withPrefix bool) func(pod, container, text string) {
	palette := []Color{Cyan, Green, Yellow}
	onTerminal := Width(s.Out) > 0
	colorCodes := regexp.MustCompile(`\x1b\[[0-9;]*m`)
	prefixes := map[string]string{}
	return func(pod, container, text string) {
		source := pod + "/" + container
		if withPrefix && prefixes[source] == "" {
			prefixes[source] = Paint(s.Out, palette[len(prefixes)%len(palette)], "["+source+"]") + " "
		}
		if onTerminal {
			// A progress bar redraws itself after a carriage return, and only its last state is of use.
			text = Escape(colorCodes.ReplaceAllString(text[strings.LastIndexByte(text, '\r')+1:], ""))
		}
		fmt.Fprintln(s.Out, prefixes[source]+text)
	}
}
