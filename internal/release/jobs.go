package release

import (
	"context"
	"encoding/json"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
	"github.com/mlplat/kubectl-mlplat/internal/kube"
)

// annotationJobs holds how a revision's Jobs ended, which is known only after its content is stored and must outlast the Jobs.
const annotationJobs = bundle.KeyPrefix + "jobs"

// SetJobResults records how a revision's Jobs ended.
func (s Store) SetJobResults(ctx context.Context, number int, results map[string]bundle.JobResult) error {
	patch := fmt.Appendf(nil, `{"metadata":{"annotations":{%q:%q}}}`, annotationJobs, encodeJobResults(results))
	_, err := s.secrets().Patch(ctx, SecretName(s.Release, number), types.MergePatchType, patch, metav1.PatchOptions{FieldManager: kube.FieldManager})
	if err != nil {
		return fmt.Errorf("recording how the jobs of revision %d ended: %w", number, err)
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
