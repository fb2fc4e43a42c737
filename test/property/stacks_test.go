package property

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
)

// shape is a kind of component, as far as it makes a difference to the order.
type shape int

const (
	app shape = iota
	model
	llm
	routedLLM
	staticLLM
	multiPodLLM
	splitLLM
	kafka
	shapes
)

// component is the settings of one entry of a stack file.
type component struct {
	name                 string
	shape                shape
	version              int
	count, other, cards  int
	nodePort             int
	strategy, dependency string
	// llmStrategy is the type of an LLM's strategy.
	llmStrategy string
	verifies    bool
}

// generator makes stacks whose pods each take one of the given numbers of cards.
type generator struct {
	*rand.Rand
	cards []int
}

func pick[T any](g generator, choices ...T) T { return choices[g.IntN(len(choices))] }

func (g generator) component(name string) component {
	return component{
		name: name, shape: pick(g, app, shape(g.IntN(int(shapes))), shape(g.IntN(int(shapes)))),
		count: 1 + g.IntN(3), other: 1 + g.IntN(2), cards: pick(g, g.cards...),
		strategy:    pick(g, "{}", "{rollingUpdate: {maxSurge: 1}}", "{rollingUpdate: {maxSurge: 1}}", "{type: Recreate}"),
		llmStrategy: pick(g, "RollingUpdate", "RollingUpdate", "Recreate", "BlueGreen", "BlueGreen"), verifies: g.IntN(2) == 0,
	}
}

// pair returns a stack, and the same after a few edits.
func (g generator) pair() (from, to string) {
	var stack []component
	for i := range 1 + g.IntN(3) {
		c := g.component(fmt.Sprint("c", i))
		c.nodePort = pick(g, 0, 30080+i)
		if i > 0 {
			c.dependency = pick(g, "", stack[g.IntN(i)].name)
		}
		stack = append(stack, c)
	}
	from = write(stack)
	for i := range 1 + g.IntN(4) {
		stack = g.edit(stack, fmt.Sprint("n", i))
	}
	return from, write(stack)
}

// edit keeps each component behind the one that it needs, so that there is no cycle.
func (g generator) edit(stack []component, newName string) []component {
	at := g.IntN(len(stack))
	c, fresh := &stack[at], g.component(newName)
	redirect := func(from, to string) {
		for i := range stack {
			if stack[i].dependency == from {
				stack[i].dependency = to
			}
		}
	}
	switch g.IntN(12) {
	case 0:
		redirect(c.name, newName)
		c.name = newName
	case 1:
		c.shape = fresh.shape
	case 2:
		other := &stack[g.IntN(len(stack))]
		c.nodePort, other.nodePort = other.nodePort, c.nodePort
	case 3, 4:
		c.count, c.other = g.IntN(4), fresh.other
	case 5:
		c.cards = fresh.cards
	case 6:
		c.dependency = newName
		return slices.Insert(stack, at, fresh)
	case 7:
		if len(stack) > 1 {
			redirect(c.name, "")
			return slices.Delete(stack, at, at+1)
		}
	case 8:
		c.llmStrategy = fresh.llmStrategy
	default:
		c.version++
	}
	return stack
}

func write(stack []component) string {
	var text strings.Builder
	for _, section := range []string{"apps", "models", "llms", "kafka"} {
		var entries []string
		for _, c := range stack {
			if in, settings := c.settings(); in == section {
				entries = append(entries, fmt.Sprintf("  %s: {%s, needs: [%s]}\n", c.name, settings, c.dependency))
			}
		}
		if len(entries) > 0 {
			text.WriteString(section + ":\n" + strings.Join(entries, ""))
		}
	}
	return text.String()
}

func (c component) settings() (section, text string) {
	pods := fmt.Sprintf("image: image:v%d, accelerators: %d", c.version, c.cards)
	if c.nodePort != 0 {
		pods += fmt.Sprint(", nodePort: ", c.nodePort)
	}
	if c.verifies {
		pods += ", verify: true"
	}
	server := fmt.Sprintf("%s, replicas: %d, strategy: %s", pods, c.count, c.strategy)
	pods += fmt.Sprintf(", model: m, strategy: {type: %s}", c.llmStrategy)
	engines := fmt.Sprintf("%s, instances: %d", pods, c.count)
	switch c.shape {
	case app:
		return "apps", server
	case model:
		return "models", server
	case llm:
		return "llms", engines
	case routedLLM:
		return "llms", engines + ", router: {}"
	case staticLLM:
		return "llms", engines + ", router: {discovery: static}"
	case multiPodLLM:
		return "llms", engines + ", pods: 2"
	case splitLLM:
		return "llms", fmt.Sprintf("%s, prefill: {instances: %d}, decode: {instances: %d}", pods, c.count, c.other)
	default:
		return "kafka", fmt.Sprintf("brokers: %d, config: {num.io.threads: %d}", max(c.count, 1), c.version+1)
	}
}
