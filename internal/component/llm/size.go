package llm

import "encoding/json"

// Copies counts the instances that are workloads of their own, and the bytes of settings that are copied into them.
func (l *LLM) Copies() (workloads, bytes int) {
	for _, pool := range l.Pools() {
		if !l.Numbered(pool) {
			continue
		}
		settings := pool.PodSettings
		settings.Files = nil                 // All instances share one ConfigMap.
		encoded, _ := json.Marshal(settings) // Settings that were decoded always encode.
		workloads += int(*pool.Count)
		bytes += int(*pool.Count) * len(encoded)
	}
	return workloads, bytes
}
