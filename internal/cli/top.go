package cli

import (
	"github.com/spf13/cobra"

	"github.com/mlplat/kubectl-mlplat/internal/stats"
	"github.com/mlplat/kubectl-mlplat/internal/ui/topview"
)

func newTop(env *env) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "top",
		Short: "Show who holds the CPUs, memory and accelerators",
		Long: `Show who holds the CPUs, memory and accelerators, by namespace, pod or node.

Pods are counted as the scheduler counts them. Finished pods hold nothing, and pods without a node are pending.
Usage comes from the metrics API, and that of accelerators from their vendors' exporters or from --prometheus.
Without those it is unknown.`,
		Example: `  # Who holds the GPUs?
  kubectl mlplat top namespaces --sort-by nvidia.com/gpu

  # Where does an 8-GPU pod fit?
  kubectl mlplat top nodes

  # Who holds cards and does not use them?
  kubectl mlplat top namespaces --idle`,
		// Without these, a misspelt view would print the help and succeed.
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(newTopNamespaces(env), newTopPods(env), newTopNodes(env))
	return cmd
}

func newTopNamespaces(env *env) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "namespaces",
		Aliases: []string{"namespace", "ns"},
		Short:   "Show what each namespace holds, uses and waits for",
		Long: `Show, for each namespace, what its pods request, are limited to and use, the accelerators that they hold,
what its pending pods ask for, and how full its fullest quota is.

All namespaces are shown unless -n names one, or several with commas. A limit is partial (+) when some container has none.`,
		Example: `  # Every namespace that you may read, the largest holder of accelerators first
  kubectl mlplat top namespaces --sort-by accelerators

  # Each team's card-hours, held and used, over the last 30 days
  kubectl mlplat top namespaces --group-by team --since 30d --prometheus http://localhost:9090

  # Two clusters, for a spreadsheet
  kubectl mlplat top namespaces --contexts east,west -o csv

  # Keep one namespace's figures current
  kubectl mlplat top namespaces -n team-a --watch`,
	}
	flags := newTopFlags(cmd, env, stats.Namespaces(), topview.Namespaces(), stats.ByNamespace, "pods")
	flags.registerGroupBy(cmd)
	flags.registerIdle(cmd)
	flags.registerNamespaces(cmd)
	return cmd
}

func newTopPods(env *env) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "pods",
		Aliases: []string{"pod", "po"},
		Short:   "Show what each pod holds and uses",
		Long: `Show what each pod requests, is limited to and uses. %NODE is the figure before it as a share of the node's
allocatable, and %LIM is usage as a share of the limit.

All namespaces are shown unless -n names one, or several with commas. A limit is partial (+) when some container has none.`,
		Example: `  # The pods that use the most memory
  kubectl mlplat top pods --sort-by memory.usage

  # The pods of one release
  kubectl mlplat top pods -n team-a -l app.kubernetes.io/part-of=shop --show-labels`,
	}
	flags := newTopFlags(cmd, env, stats.Pods(), topview.Pods(), stats.ByPod, "pods")
	flags.registerIdle(cmd)
	flags.registerNamespaces(cmd)
	flags.registerLabels(cmd)
	return cmd
}

func newTopNodes(env *env) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "nodes",
		Aliases: []string{"node", "no"},
		Short:   "Show what is free on each node, accelerators first",
		Long: `Show what is free, held and allocatable on each node, what its accelerators are, and how busy.
The nodes on which a new pod could get the most whole cards come first.`,
		Example: `  # Where does an 8-GPU pod fit?
  kubectl mlplat top nodes --sort-by nvidia.com/gpu

  # Who holds the accelerators of one pool, and what taints it has
  kubectl mlplat top nodes -l accelerator=huawei-Ascend910 -o wide`,
	}
	newTopFlags(cmd, env, stats.Nodes(), topview.Nodes(), stats.ByNode, "nodes").registerLabels(cmd)
	return cmd
}
