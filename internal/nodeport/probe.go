package nodeport

import (
	"context"
	"errors"
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
	"github.com/mlplat/kubectl-mlplat/internal/kube"
)

// Survey answers who holds a port: from a list of Services where it can, and by dry run for the rest.
type Survey struct {
	client    *kube.Client
	namespace string
	holders   Holders
	whole     bool
	probed    map[int32]bool
	// Unknown says why some port could not be checked, or is empty.
	Unknown string
}

// NewSurvey lists the Services that the user can see.
func NewSurvey(ctx context.Context, client *kube.Client, namespace string) (*Survey, error) {
	holders, whole, err := ListHolders(ctx, client, namespace)
	if apierrors.IsForbidden(err) {
		holders, err = Holders{}, nil
	}
	return &Survey{client: client, namespace: namespace, holders: holders, whole: whole, probed: map[int32]bool{}}, err
}

// MarkTaken notes a port that the server refused although no Service shows it, as happens while one is being released.
func (s *Survey) MarkTaken(port int32) {
	if _, known := s.holders[port]; !known {
		s.holders[port] = Holder{}
	}
}

// Holder reports whether the port is held, and by whom.
func (s *Survey) Holder(ctx context.Context, port int32) (Holder, bool, error) {
	if _, held := s.holders[port]; !held && !s.whole && !s.probed[port] {
		s.probed[port] = true
		if err := s.probe(ctx, port); err != nil {
			return Holder{}, false, err
		}
	}
	holder, held := s.holders[port]
	return holder, held, nil
}

// probe relies on the server allocating ports before it admits a Service, so a dry run sees every namespace.
func (s *Survey) probe(ctx context.Context, port int32) error {
	service := &corev1.Service{
		ObjectMeta: metav1.ObjectMeta{GenerateName: "mlplat-port-probe-", Labels: map[string]string{bundle.LabelManagedBy: bundle.Manager}},
		Spec:       corev1.ServiceSpec{Type: corev1.ServiceTypeNodePort, Ports: []corev1.ServicePort{{Port: 80, NodePort: port}}},
	}
	_, err := s.client.Typed.CoreV1().Services(s.namespace).Create(ctx, service, metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}})
	var refusal apierrors.APIStatus
	switch {
	case err == nil:
	case IsTaken(err):
		s.MarkTaken(port)
	case errors.As(err, &refusal):
		s.Unknown = "you may not list the Services of other namespaces, and a dry run was refused: " + refusal.Status().Message
	default:
		return fmt.Errorf("probing node port %d: %w", port, err)
	}
	return nil
}

// IsTaken reports whether the server refused a Service because one of its node ports is held.
func IsTaken(err error) bool {
	return refusesPort(err, "already allocated")
}

// IsOutOfRange reports whether the server refused a Service because a node port is outside its range.
func IsOutOfRange(err error) bool {
	return refusesPort(err, "not in the valid range")
}

func refusesPort(err error, reason string) bool {
	var status apierrors.APIStatus
	if !apierrors.IsInvalid(err) || !errors.As(err, &status) || status.Status().Details == nil {
		return false
	}
	for _, cause := range status.Status().Details.Causes {
		if strings.HasSuffix(cause.Field, "nodePort") && strings.Contains(cause.Message, reason) {
			return true
		}
	}
	return false
}
