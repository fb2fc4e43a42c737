package cli

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"k8s.io/cli-runtime/pkg/genericclioptions"

	"github.com/mlplat/kubectl-mlplat/internal/exit"
	"github.com/mlplat/kubectl-mlplat/internal/stats"
)

// contextFlags choose several clusters.
type contextFlags struct {
	names []string
	all   bool
}

func (f *contextFlags) register(cmd *cobra.Command, env *env) {
	cmd.Flags().StringSliceVar(&f.names, "contexts", nil, "Read these kubeconfig contexts, in parallel")
	cmd.Flags().BoolVar(&f.all, "all-contexts", false, "Read every context of the kubeconfig, in parallel")
	cmd.MarkFlagsMutuallyExclusive("contexts", "all-contexts")
	completeFlag(cmd, "contexts", func(_ *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
		kubeconfig, _ := env.connection.ToRawKubeConfigLoader().RawConfig()
		var completions []string
		for _, name := range slices.Sorted(maps.Keys(kubeconfig.Contexts)) {
			completions = append(completions, typed[:strings.LastIndex(typed, ",")+1]+name)
		}
		return completions, cobra.ShellCompDirectiveNoFileComp
	})
}

func (f *contextFlags) given() bool { return f.all || len(f.names) > 0 }

// clusters returns the chosen clusters, or else the current one.
func (f *contextFlags) clusters(cmd *cobra.Command, env *env) ([]stats.Cluster, error) {
	kubeconfig, err := env.connection.ToRawKubeConfigLoader().RawConfig()
	if err != nil {
		return nil, exit.With(exit.Usage, err)
	}
	if !f.given() {
		cluster := connectTo(env, cmp.Or(*env.connection.Context, kubeconfig.CurrentContext))
		return []stats.Cluster{cluster}, cluster.Unusable
	}
	// One cluster's credentials must not be sent to the others.
	for _, flag := range []string{"context", "cluster", "server", "user", "token", "client-certificate", "client-key", "certificate-authority", "tls-server-name"} {
		if cmd.Flags().Changed(flag) {
			return nil, exit.Errorf(exit.Usage, "--%s is for one cluster, so it cannot go with --contexts or --all-contexts", flag)
		}
	}
	known := slices.Sorted(maps.Keys(kubeconfig.Contexts))
	if len(known) == 0 {
		return nil, exit.Errorf(exit.Usage, "the kubeconfig has no contexts; set KUBECONFIG, or pass --kubeconfig")
	}
	names := slices.Compact(slices.Sorted(slices.Values(f.names)))
	if f.all {
		names = known
	}
	var clusters []stats.Cluster
	for _, name := range names {
		if !slices.Contains(known, name) {
			return nil, exit.Errorf(exit.Usage, "the kubeconfig has no context %q; it has %s", name, strings.Join(known, ", "))
		}
		cluster := connectTo(inContext(env, name), name)
		cluster.OneOfSeveral = true
		clusters = append(clusters, cluster)
	}
	return clusters, nil
}

func connectTo(env *env, context string) stats.Cluster {
	cluster := stats.Cluster{Context: context}
	if cluster.Client, cluster.Unusable = env.client(); cluster.Unusable == nil {
		cluster.HomeNamespace, cluster.Unusable = env.namespace()
	}
	return cluster
}

// inContext returns an env for another context, with the connection flags that suit any cluster.
func inContext(base *env, name string) *env {
	from, to := base.connection, genericclioptions.NewConfigFlags(true)
	to.Context, to.KubeConfig = &name, from.KubeConfig
	to.Impersonate, to.ImpersonateUID, to.ImpersonateGroup = from.Impersonate, from.ImpersonateUID, from.ImpersonateGroup
	to.ImpersonateUserExtra = from.ImpersonateUserExtra
	to.Timeout, to.Insecure, to.DisableCompression = from.Timeout, from.Insecure, from.DisableCompression
	return &env{Streams: base.Streams, connection: to}
}
