package ui

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	shellquote "github.com/kballard/go-shellquote"

	"github.com/mlplat/kubectl-mlplat/internal/probe"
	"github.com/mlplat/kubectl-mlplat/internal/status"
)

// answerWidth is how much of an answer the table shows.
const answerWidth = 60

// Answers prints how each pod answered a test.
func (s Streams) Answers(results []probe.Result) error {
	measure := func(value *float64, format string) string {
		if value == nil {
			return "-"
		}
		return fmt.Sprintf(format, *value)
	}
	rows := make([][]string, len(results))
	for i, result := range results {
		verdict, answer := "passed", result.Answer
		if result.Error != "" {
			verdict = "failed"
		}
		if letters := []rune(answer); len(letters) > answerWidth {
			answer = string(letters[:answerWidth]) + "..."
		}
		rows[i] = []string{
			result.Instance, cmp.Or(result.Pod, "-"), cmp.Or(result.Request, "-"), verdict,
			measure(result.SecondsToFirstToken, "%.2fs"), measure(result.TokensPerSecond, "%.0f"), cmp.Or(answer, "-"),
		}
	}
	return Table(s.Out, []string{"INSTANCE", "POD", "REQUEST", "RESULT", "FIRST TOKEN", "TOKENS/S", "ANSWER"}, rows)
}

// tryModel prints an LLM's served name, and commands that ask it something.
func (s Streams) tryModel(report *status.Report, model status.Model) {
	lines := []string{fmt.Sprintf("kubectl mlplat test %s %s -n %s", report.Release, model.Component, report.Namespace)}
	heading := "Try " + model.Component + " with:"
	if model.ServedName != "" {
		heading = fmt.Sprintf("Model %s is served by %s. Try it from here, or from a pod:", model.ServedName, model.Component)
		name, _ := json.Marshal(model.ServedName) // Text always encodes.
		body := fmt.Sprintf(`{"model": %s, "messages": [{"role": "user", "content": "Hello"}]}`, name)
		curl := []string{"curl", "http://" + model.Endpoint + "/v1/chat/completions", "-H", "Content-Type: application/json", "-d", body}
		lines = append(lines, shellquote.Join(curl...))
		if key := model.APIKey; key != nil {
			lines[1] += fmt.Sprintf(` -H "Authorization: Bearer $KEY"  # KEY is %s in Secret %s`, key.Key, key.Secret)
		}
	}
	fmt.Fprintf(s.Out, "\n%s\n  %s\n", Escape(heading), Escape(strings.Join(lines, "\n  ")))
}
