package bundle

// JobResult is how a Job is known to have ended. The spellings are stored.
type JobResult string

// The results. A Job that has not ended, or of which nothing is known, has none.
const (
	JobSucceeded JobResult = "succeeded"
	JobFailed    JobResult = "failed"
)

// JobResults returns the known results by the Jobs' names.
func (b *Bundle) JobResults() map[string]JobResult {
	results := map[string]JobResult{}
	for _, object := range b.Objects {
		if object.Result != "" {
			results[object.Ref().Name] = object.Result
		}
	}
	return results
}

// SetJobResults replaces the known results.
func (b *Bundle) SetJobResults(results map[string]JobResult) {
	for i := range b.Objects {
		if ref := b.Objects[i].Ref(); ref.Kind == "Job" {
			b.Objects[i].Result = results[ref.Name]
		}
	}
}
