package cli

import (
	"context"
	"errors"
	"strconv"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/mlplat/kubectl-mlplat/internal/exit"
	"github.com/mlplat/kubectl-mlplat/internal/kube"
	"github.com/mlplat/kubectl-mlplat/internal/nodeport"
	"github.com/mlplat/kubectl-mlplat/internal/ui"
)

func newPorts(env *env) *cobra.Command {
	var (
		allowed   nodeport.Range
		format    string
		noHeaders bool
		contexts  contextFlags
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
  kubectl mlplat ports 30080 30081

  # Is this one free in every cluster?
  kubectl mlplat ports 30080 --all-contexts`,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, args []string) error {
			ports, err := parsePorts(args, allowed)
			if err != nil {
				return err
			}
			read := func(client *kube.Client, namespace string) (*nodeport.Inventory, error) {
				return readPorts(cmd.Context(), client, namespace, env.namespaceFlag() != "", allowed, ports)
			}
			if contexts.given() {
				answers, err := askEach(cmd, env, &contexts, read)
				if err != nil {
					return err
				}
				return printContextPorts(env, answers, allowed, format, !noHeaders)
			}
			inventory, err := askCurrent(env, read)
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
	contexts.register(cmd, env)
	portRangeFlag(cmd, &allowed)
	outputFlag(cmd, &format, "json", "yaml")
	cmd.Flags().BoolVar(&noHeaders, "no-headers", false, "Leave out the header and the count")
	return cmd
}

func parsePorts(args []string, allowed nodeport.Range) ([]int32, error) {
	var ports []int32
	for _, arg := range args {
		port, err := strconv.ParseUint(arg, 10, 16)
		if err != nil || port == 0 {
			return nil, exit.Errorf(exit.Usage, "%q is not a port; give a number such as %d", arg, allowed.First)
		}
		ports = append(ports, int32(port))
	}
	return ports, nil
}

func readPorts(ctx context.Context, client *kube.Client, namespace string, onlyNamespace bool, allowed nodeport.Range, ports []int32) (*nodeport.Inventory, error) {
	if len(ports) > 0 {
		return nodeport.Inspect(ctx, client, namespace, allowed, ports)
	}
	inventory, err := nodeport.TakeInventory(ctx, client, namespace, allowed)
	if apierrors.IsForbidden(err) {
		return nil, exit.Errorf(exit.Failed, "you may not list Services across the cluster or in %s: name your namespace with -n", namespace)
	}
	if err == nil && onlyNamespace {
		inventory.KeepNamespace(namespace)
	}
	return inventory, err
}

func printContextPorts(env *env, answers []answer[*nodeport.Inventory], allowed nodeport.Range, format string, headers bool) (err error) {
	all := ui.ContextPorts{Items: []ui.ContextPort{}, Range: allowed.String(), Size: allowed.Size(), Contexts: []ui.ContextFree{}, Warnings: []string{}}
	for _, a := range answers {
		if a.err != nil {
			continue
		}
		for _, entry := range a.value.Items {
			all.Items = append(all.Items, ui.ContextPort{Context: a.context, Entry: entry})
		}
		for _, warning := range a.value.Warnings {
			all.Warnings = append(all.Warnings, "context "+a.context+": "+warning)
		}
		all.Contexts = append(all.Contexts, ui.ContextFree{Context: a.context, Free: a.value.Free})
	}
	failed, warnings := failures(answers)
	all.FailedContexts, all.Warnings = failed, append(all.Warnings, warnings...)

	if format == "" {
		err = env.PrintContextPorts(all, headers)
	} else {
		err = ui.Encode(env.Out, format, all)
	}
	for _, warning := range all.Warnings {
		env.Warnf("%s", warning)
	}
	return errors.Join(err, unreadContexts(failed, len(answers)))
}
