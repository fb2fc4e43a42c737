package cli

import (
	"context"
	"strconv"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/mlplat/kubectl-mlplat/internal/exit"
	"github.com/mlplat/kubectl-mlplat/internal/nodeport"
	"github.com/mlplat/kubectl-mlplat/internal/ui"
)

func newPorts(env *env) *cobra.Command {
	var (
		allowed   nodeport.Range
		format    string
		noHeaders bool
	)
	cmd := &cobra.Command{
		Use:   "ports [PORT...]",
		Short: "List the cluster's node ports and their holders",
		Long: `List every node port with the Service and release that hold it, and count the free ones.

A user with rights in one namespace sees only its Services. Ports that are named are still checked
against the whole cluster, by a dry run.`,
		Example: `  # Every node port
  kubectl mlplat ports

  # Those of one namespace
  kubectl mlplat ports -n team-a

  # Are these two free?
  kubectl mlplat ports 30080 30081`,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, args []string) error {
			inventory, err := readPorts(cmd.Context(), env, allowed, args)
			if err != nil {
				return err
			}
			if format == "" {
				err = env.PrintPorts(inventory, !noHeaders)
			} else {
				err = ui.Encode(env.Out, format, inventory)
			}
			for _, warning := range inventory.Warnings {
				env.Warnf("%s", warning)
			}
			return err
		},
	}
	portRangeFlag(cmd, &allowed)
	outputFlag(cmd, &format, "json", "yaml")
	cmd.Flags().BoolVar(&noHeaders, "no-headers", false, "Leave out the header and the count")
	return cmd
}

func readPorts(ctx context.Context, env *env, allowed nodeport.Range, args []string) (*nodeport.Inventory, error) {
	var ports []int32
	for _, arg := range args {
		port, err := strconv.ParseUint(arg, 10, 16)
		if err != nil || port == 0 {
			return nil, exit.Errorf(exit.Usage, "%q is not a port; give a number such as %d", arg, allowed.First)
		}
		ports = append(ports, int32(port))
	}
	client, err := env.client()
	if err != nil {
		return nil, err
	}
	namespace, err := env.namespace()
	if err != nil {
		return nil, err
	}
	if len(ports) > 0 {
		return nodeport.Inspect(ctx, client, namespace, allowed, ports)
	}
	inventory, err := nodeport.TakeInventory(ctx, client, namespace, allowed)
	if apierrors.IsForbidden(err) {
		return nil, exit.Errorf(exit.Failed, "you may not list Services across the cluster or in %s: name your namespace with -n", namespace)
	}
	if err == nil && env.namespaceFlag() != "" {
		inventory.KeepNamespace(namespace)
	}
	return inventory, err
}
