package release

import (
	"context"
	"encoding/json"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
)

// annotationJobs holds how a revision's Jobs ended, which is known only after its content is stored and must outlast the Jobs.
const annotationJobs = bundle.KeyPrefix + "jobs"

// SetJobResults records how a revision's Jobs ended.
func (s Store) SetJobResults(ctx context.Context, record Record, results map[string]bundle.JobResult) error {
	if err := s.patch(ctx, record, metav1.ObjectMeta{Annotations: map[string]string{annotationJobs: encodeJobResults(results)}}); err != nil {
		return fmt.Errorf("recording how the jobs of revision %d ended: %w", record.Number, err)
	}
	return nil
}

func jobAnnotations(b *bundle.Bundle) map[string]string {
	results := b.JobResults()
	if len(results) == 0 {
		return nil
	}
	return map[string]string{annotationJobs: encodeJobResults(results)}
}

func encodeJobResults(results map[string]bundle.JobResult) string {
	encoded, _ := json.Marshal(results) // A map of strings always encodes.
	return string(encoded)
}

// decodeJobResults takes a damaged annotation to say nothing. The live Jobs then decide.
func decodeJobResults(annotation string) map[string]bundle.JobResult {
	var results map[string]bundle.JobResult
	if json.Unmarshal([]byte(annotation), &results) != nil {
		return nil
	}
	return results
}
