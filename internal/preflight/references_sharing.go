package preflight

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/mlplat/kubectl-mlplat/internal/finding"
	"github.com/mlplat/kubectl-mlplat/internal/stats"
)

// sharing is the pods that will mount one claim at the same time.
type sharing struct {
	claim *corev1.PersistentVolumeClaim
	users []*workload
	// holders are the pods outside the plan that have it mounted.
	holders []*corev1.Pod
	pods    int
}

// checkSharing finds a claim that one node, or one pod, can mount and that several want.
func checkSharing(in *inspection, r *report, claim *corev1.PersistentVolumeClaim, users []*workload) error {
	modes := slices.Concat(claim.Spec.AccessModes, claim.Status.AccessModes)
	users = slices.DeleteFunc(slices.Clone(users), func(w *workload) bool { return w.replicas == 0 })
	if len(users) == 0 || slices.Contains(modes, corev1.ReadWriteMany) || slices.Contains(modes, corev1.ReadOnlyMany) {
		return nil
	}
	s, err := sharingOf(in, claim, users)
	if err != nil {
		return err
	}
	if slices.Contains(modes, corev1.ReadWriteOncePod) {
		s.reportSinglePod(r)
		return nil
	}
	if s.pods == 1 && !users[0].surges() {
		return nil
	}
	volume, err := boundVolume(in, claim)
	if err != nil {
		return err
	}
	// Nothing enforces the access mode of a volume that is not attached to a node.
	if volume.Spec.NodeAffinity == nil && (volume.Spec.NFS != nil || volume.Spec.HostPath != nil) {
		return nil
	}
	return s.reportSingleNode(in, r, volume)
}

func sharingOf(in *inspection, claim *corev1.PersistentVolumeClaim, users []*workload) (*sharing, error) {
	s := &sharing{claim: claim, users: users}
	pods, err := in.pods()
	lasting := lastingPods(pods)
	for _, w := range in.workloads {
		delete(lasting, w.name)
	}
	for _, pods := range lasting {
		for _, pod := range pods {
			if pod.Spec.NodeName != "" && slices.Contains(mountedClaims(&pod.Spec), claim.Name) {
				s.holders = append(s.holders, pod)
			}
		}
	}
	s.pods = len(s.holders)
	for _, w := range users {
		s.pods += w.replicas
	}
	return s, unlessAnswer(err)
}

// boundVolume returns the claim's volume, or an empty one if it has none or the user may not read it.
func boundVolume(in *inspection, claim *corev1.PersistentVolumeClaim) (*corev1.PersistentVolume, error) {
	if claim == nil || claim.Spec.VolumeName == "" {
		return &corev1.PersistentVolume{}, nil
	}
	volume, err := in.volume(claim.Spec.VolumeName)
	return volume, unlessAnswer(err)
}

func (s *sharing) reportSinglePod(r *report) {
	for _, w := range s.users {
		switch {
		case s.pods > 1:
			r.add(w.severity(), w.subject(), fmt.Sprintf("claim %s is ReadWriteOncePod, and %d pods would mount it", s.claim.Name, s.pods),
				"use a ReadWriteMany or ReadOnlyMany claim, or run one pod")
		case w.surges():
			r.dropSurge(w, fmt.Sprintf("claim %s takes one pod at a time", s.claim.Name), "use a ReadWriteMany or ReadOnlyMany claim")
		}
	}
}

func (s *sharing) reportSingleNode(in *inspection, r *report, volume *corev1.PersistentVolume) error {
	trials, err := in.trials()
	if err != nil {
		return err
	}
	nodes, err := in.nodes()
	if unlessAnswer(err) != nil {
		return err
	}
	candidates, common := s.hosts(nodes, trials, volume)
	// With no candidate at all, the fault is the capacity check's to report.
	apart := s.repelEachOther() || candidates > 0 && common == 0
	const fix = "use a ReadWriteMany or ReadOnlyMany claim, or keep the pods to one node with nodeSelector"
	for _, w := range s.users {
		switch {
		case apart && s.pods > 1:
			r.add(w.severity(), w.subject(), fmt.Sprintf("claim %s is ReadWriteOnce, so one node can mount it, and its %d pods cannot all run on one node", s.claim.Name, s.pods),
				"use a ReadWriteMany or ReadOnlyMany claim, or run fewer pods")
		case len(nodes) > 0 && candidates <= 1:
			// The scheduler has no other choice.
		case s.pods > 1:
			r.add(finding.Warning, w.subject(), fmt.Sprintf("claim %s is ReadWriteOnce, so its %d pods can start only if they land on one node", s.claim.Name, s.pods), fix)
		default:
			r.add(finding.Warning, w.subject(), fmt.Sprintf("claim %s is ReadWriteOnce, so the rollout will hang if the new pod lands on another node than the old one", s.claim.Name), fix)
		}
	}
	return nil
}

// hosts counts the nodes that could take one of the pods, and those that could take all of them. It takes the nodes to be empty.
func (s *sharing) hosts(nodes []stats.Node, trials map[*workload]*trial, volume *corev1.PersistentVolume) (candidates, common int) {
	filters, requests := make([]*nodeFilter, len(s.users)), make([]stats.Resources, len(s.users))
	for i, w := range s.users {
		filters[i] = newNodeFilter(trials[w].pod, []*corev1.PersistentVolume{volume})
		requests[i] = requestsOf(stats.FootprintOf(trials[w].pod))
	}
	for _, node := range nodes {
		total := usage{}
		// A node that has the volume mounted may have been cordoned since.
		one, all := false, !slices.ContainsFunc(s.holders, func(pod *corev1.Pod) bool { return pod.Spec.NodeName != node.Name })
		for i, w := range s.users {
			own := usageOf(requests[i])
			takes := filters[i].objection(node) == "" && own.within(node)
			one, all = one || takes, all && (takes || !w.starts())
			total.add(own, w.replicas)
		}
		if one {
			candidates++
		}
		if all && total.within(node) {
			common++
		}
	}
	return candidates, common
}

func (s *sharing) repelEachOther() bool {
	for _, w := range s.users {
		for _, term := range antiAffinityOf(&w.template.Spec, s.claim.Namespace) {
			for _, other := range s.users {
				if term.topologyKey == corev1.LabelHostname && term.matches(other.template.Labels) && (other != w || w.replicas > 1) {
					return true
				}
			}
		}
	}
	return false
}
