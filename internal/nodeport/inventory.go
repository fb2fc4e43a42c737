package nodeport

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/mlplat/kubectl-mlplat/internal/kube"
)

// State is whether a port can be had.
type State string

// The states of a port.
const (
	Held       State = "held"
	Free       State = "free"
	OutOfRange State = "out-of-range"
	Unchecked  State = "unknown"
)

// Entry is one port. The holder's fields are empty when the user cannot see its Service.
type Entry struct {
	Port      int32  `json:"port"`
	State     State  `json:"state"`
	Namespace string `json:"namespace"`
	Service   string `json:"service"`
	Use       string `json:"use"`
	Release   string `json:"release"`
}

// Inventory is the state of a cluster's node ports.
type Inventory struct {
	Items []Entry `json:"items"`
	Range string  `json:"range"`
	Size  int32   `json:"size"`
	// Free counts the whole range. It is nil for a user who cannot list every Service.
	Free     *int32   `json:"free"`
	Warnings []string `json:"warnings"`
}

// TakeInventory lists the held ports, or only those of namespace if the user may see no more.
func TakeInventory(ctx context.Context, client *kube.Client, namespace string, allowed Range) (*Inventory, error) {
	holders, whole, err := ListHolders(ctx, client, namespace)
	if err != nil {
		return nil, err
	}
	inventory := newInventory(holders, whole, allowed)
	for _, port := range slices.Sorted(maps.Keys(holders)) {
		inventory.Items = append(inventory.Items, heldEntry(port, holders[port]))
	}
	if !whole {
		inventory.warnf("partial view: you may not list Services across the cluster, so this shows only %s; "+
			"name a port to check it in every namespace, as in: kubectl mlplat ports %d", namespace, allowed.First)
	}
	return inventory, nil
}

// Inspect gives the state of the named ports. Where Services cannot be listed, it asks by dry run in namespace.
func Inspect(ctx context.Context, client *kube.Client, namespace string, allowed Range, ports []int32) (*Inventory, error) {
	survey := NewSurvey(client, namespace, Holders{}, nil)
	if err := survey.list(ctx); err != nil {
		return nil, err
	}
	inventory := newInventory(survey.holders, survey.whole, allowed)
	for _, port := range slices.Compact(slices.Sorted(slices.Values(ports))) {
		survey.Unknown = ""
		holder, held, err := survey.Holder(ctx, port)
		entry := Entry{Port: port, State: Free}
		switch {
		case err != nil:
			return nil, err
		case held:
			entry = heldEntry(port, holder)
		case !allowed.Contains(port):
			entry.State = OutOfRange
		case survey.Unknown != "":
			entry.State = Unchecked
			inventory.warnf("cannot check %d: %s", port, survey.Unknown)
		}
		inventory.Items = append(inventory.Items, entry)
	}
	return inventory, nil
}

func newInventory(holders Holders, whole bool, allowed Range) *Inventory {
	inventory := &Inventory{Items: []Entry{}, Range: allowed.String(), Size: allowed.Size(), Warnings: []string{}}
	free, outside := allowed.Size(), []int32{}
	for port := range holders {
		if allowed.Contains(port) {
			free--
		} else {
			outside = append(outside, port)
		}
	}
	if whole {
		inventory.Free = &free
	}
	if len(outside) > 0 {
		inventory.warnf("node port %d is held but outside %s; if the cluster has another range, give it with --node-port-range", slices.Min(outside), allowed)
	}
	return inventory
}

// KeepNamespace drops the entries of other namespaces. The free count stays that of the cluster.
func (i *Inventory) KeepNamespace(namespace string) {
	i.Items = slices.DeleteFunc(i.Items, func(entry Entry) bool { return entry.Namespace != namespace })
}

func (i *Inventory) warnf(format string, args ...any) {
	i.Warnings = append(i.Warnings, fmt.Sprintf(format, args...))
}

func heldEntry(port int32, holder Holder) Entry {
	return Entry{Port: port, State: Held, Namespace: holder.Namespace, Service: holder.Service, Use: holder.Use, Release: holder.Release}
}
