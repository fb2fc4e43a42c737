package llm

import "github.com/mlplat/kubectl-mlplat/internal/component"

const starterTemplate = `llms:
  chat: # an OpenAI-compatible API behind Service chat, on port 8000
    engine: vllm # or sglang, llama.cpp, custom
{{- range .Sizing}}
    {{.}}
{{- else}}
    model: {{quote .Model}} # a Hugging Face id
    accelerators: 1 # GPUs for each pod; the tensor-parallel size follows
    # args: [--max-model-len, 8192] # passed on to the engine
    # weights:
    #   token: {secret: hf-token} # for a gated model
{{- end}}
{{- with .Image}}
    image: {{quote .}}
{{- end}}
    instances: 1
    # apiKey: {secret: llm-key} # a Secret whose entry "token" callers must send
    # nodePort: auto # opens the Service on every node; or a number, such as 30080
`

// Starter is the section that init writes.
func Starter() component.Starter {
	return component.Starter{Kind: "llm", Template: starterTemplate, Model: "Qwen/Qwen3-0.6B"}
}
