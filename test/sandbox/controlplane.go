package sandbox

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/kubernetes"

	"github.com/mlplat/kubectl-mlplat/test/sandbox/simulator"
)

// controllers are the ones that deploys depend on, under the short names that every release accepts. The node
// lifecycle controller would evict from nodes that send no heartbeat; the autoscaler would change counts under a test.
const controllers = "deployment,replicaset,statefulset,daemonset,job,disruption,garbagecollector,namespace,serviceaccount," +
	"resourcequota,clusterrole-aggregation,persistentvolume-binder,pvc-protection,pv-protection"

// schedulerConfig also answers to the name volcano, so that pods which ask for that scheduler get a node.
const schedulerConfig = `apiVersion: kubescheduler.config.k8s.io/v1
kind: KubeSchedulerConfiguration
clientConnection: {kubeconfig: %q, qps: 1000, burst: 1000}
leaderElection: {leaderElect: false}
podMaxBackoffSeconds: 1
profiles:
- schedulerName: default-scheduler
- schedulerName: volcano
`

var errPortTaken = errors.New("address already in use")

// startAPI starts etcd and the API server. Like startControllers, it calls fail when one of its programs exits.
func (c *Cluster) startAPI(ctx context.Context, fail context.CancelCauseFunc) error {
	ports, err := freePorts(3)
	if err != nil {
		return err
	}
	etcd, peer := fmt.Sprintf("http://127.0.0.1:%d", ports[0]), fmt.Sprintf("http://127.0.0.1:%d", ports[1])
	c.Etcd, c.Server = etcd, fmt.Sprintf("https://127.0.0.1:%d", ports[2])
	if err := errors.Join(c.writeCredentials(), c.writeFiles(map[string]string{"audit.yaml": auditPolicy})); err != nil {
		return err
	}
	if err := c.spawn(fail, "etcd",
		"--data-dir="+c.path(dataDir), "--unsafe-no-fsync", "--logger=zap", "--log-level=error",
		"--quota-backend-bytes=8000000000", "--listen-client-urls="+etcd, "--advertise-client-urls="+etcd,
		"--listen-peer-urls="+peer, "--initial-advertise-peer-urls="+peer, "--initial-cluster=default="+peer,
	); err != nil {
		return err
	}
	if err := await(ctx, "etcd", func() error {
		connection, err := net.Dial("tcp", strings.TrimPrefix(etcd, "http://"))
		if err != nil {
			return err
		}
		return connection.Close()
	}); err != nil {
		return err
	}
	if err := c.spawn(fail, "kube-apiserver", append(c.addressFlags(),
		"--etcd-servers="+etcd, fmt.Sprintf("--secure-port=%d", ports[2]),
		"--service-cluster-ip-range=10.96.0.0/16",
		"--tls-cert-file="+c.path("server.crt"), "--tls-private-key-file="+c.path("server.key"),
		"--client-ca-file="+c.path("ca.crt"), "--token-auth-file="+c.path("tokens.csv"), "--authorization-mode=RBAC",
		"--service-account-issuer=https://kubernetes.default.svc",
		"--service-account-key-file="+c.path("server.key"), "--service-account-signing-key-file="+c.path("server.key"),
		"--disable-admission-plugins=TaintNodesByCondition", "--allow-privileged",
		"--kubelet-preferred-address-types=InternalIP", "--enable-priority-and-fairness=false", "--profiling=false",
		"--audit-policy-file="+c.path("audit.yaml"), "--audit-log-path="+c.AuditLog(), "--audit-log-maxsize=100000",
	)...); err != nil {
		return err
	}
	client, err := c.internalClient()
	if err != nil {
		return err
	}
	return await(ctx, "the API server", func() error {
		if err := client.RESTClient().Get().AbsPath("/readyz").Do(ctx).Error(); err != nil {
			return err
		}
		_, err := client.CoreV1().Namespaces().Get(ctx, metav1.NamespaceDefault, metav1.GetOptions{})
		return err
	})
}

func (c *Cluster) addressFlags() []string {
	if c.address != nil {
		return []string{"--advertise-address=" + c.address.String()}
	}
	// Endpoints may not be loopback addresses.
	return []string{"--bind-address=127.0.0.1", "--advertise-address=127.0.0.1", "--endpoint-reconciler-type=none"}
}

// startControllers starts the simulator, the controller manager and the scheduler.
func (c *Cluster) startControllers(ctx context.Context, fail context.CancelCauseFunc) error {
	client, err := c.internalClient()
	if err != nil {
		return err
	}
	certificate, err := c.ServingCertificate()
	if err != nil {
		return err
	}
	simulation, err := simulator.Start(ctx, client, certificate, simulator.DefaultNodes(c.Roomy))
	if err != nil {
		return errors.Join(err, context.Cause(ctx))
	}
	c.KubeletPort = simulation.Port()
	c.cleanups = append(c.cleanups, simulation.Stop)
	if err := c.servePodNetwork(ctx, simulation); err != nil {
		return err
	}
	// The garbage collector and the quota controller start slowly while an API group does not answer.
	if err := await(ctx, "the metrics API", func() error {
		return client.RESTClient().Get().AbsPath(simulator.MetricsPath).Do(ctx).Error()
	}); err != nil {
		return err
	}

	kubeconfig := c.path("control-plane.kubeconfig")
	if err := errors.Join(
		c.writeFiles(map[string]string{"scheduler.yaml": fmt.Sprintf(schedulerConfig, kubeconfig)}),
		c.spawn(fail, "kube-scheduler", "--config="+c.path("scheduler.yaml"), "--secure-port=0"),
		c.spawn(fail, "kube-controller-manager", "--kubeconfig="+kubeconfig, "--secure-port=0", "--leader-elect=false",
			"--controllers="+controllers, "--kube-api-qps=1000", "--kube-api-burst=1000",
			"--concurrent-namespace-syncs=2", "--pvclaimbinder-sync-period=5s"),
	); err != nil {
		return err
	}
	return await(ctx, "the controller manager", func() error {
		if _, err := client.CoreV1().ServiceAccounts(metav1.NamespaceDefault).Get(ctx, "default", metav1.GetOptions{}); err != nil {
			return err
		}
		return editRoleIsComplete(ctx, client)
	})
}

// editRoleIsComplete checks for the rules that the edit role gets last, by way of the view role.
func editRoleIsComplete(ctx context.Context, client kubernetes.Interface) error {
	role, err := client.RbacV1().ClusterRoles().Get(ctx, "edit", metav1.GetOptions{})
	if err != nil {
		return err
	}
	if !strings.Contains(role.String(), "pods/log") {
		return errors.New("the edit role is not aggregated yet")
	}
	return nil
}

func (c *Cluster) internalClient() (*kubernetes.Clientset, error) {
	config, err := c.User("sandbox", AdminGroup)
	if err != nil {
		return nil, err
	}
	config.ContentType = "application/vnd.kubernetes.protobuf"
	return kubernetes.NewForConfig(config)
}

// spawn runs a program until Stop, with its output in a log file.
func (c *Cluster) spawn(fail context.CancelCauseFunc, program string, args ...string) error {
	log, err := os.Create(c.path(program + ".log"))
	if err != nil {
		return err
	}
	defer log.Close()
	cmd := exec.Command(filepath.Join(c.Bin, program), args...)
	cmd.Dir, cmd.Stdout, cmd.Stderr, cmd.SysProcAttr = c.Dir, log, log, childAttributes()
	// Nothing is inherited: no KUBECONFIG, ETCD_* setting or proxy. Memory is cheaper here than collecting it.
	cmd.Env = []string{"HOME=" + c.Dir, "GOGC=200"}
	if c.podNetwork != nil && program == "kube-apiserver" {
		cmd.Env = append(cmd.Env, "HTTP_PROXY=http://"+c.podNetwork.Addr().String())
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	exited := make(chan struct{})
	go func() {
		defer close(exited)
		err := cmd.Wait()
		text, _ := os.ReadFile(log.Name())
		tail := string(text[max(0, len(text)-2000):])
		if strings.Contains(tail, errPortTaken.Error()) {
			err = errPortTaken
		}
		fail(fmt.Errorf("%s exited: %w; its log ends:\n%s", program, err, tail))
	}()
	c.cleanups = append(c.cleanups, func() {
		_ = cmd.Process.Kill() // The data is thrown away, so there is nothing to shut down gracefully for.
		<-exited
	})
	return nil
}

func await(ctx context.Context, what string, ready func() error) error {
	var last error
	if wait.PollUntilContextCancel(ctx, 100*time.Millisecond, true, func(context.Context) (bool, error) {
		last = ready()
		return last == nil, nil
	}) != nil {
		return fmt.Errorf("waiting for %s: %w", what, errors.Join(context.Cause(ctx), last))
	}
	return nil
}

func freePorts(count int) ([]int, error) {
	var ports []int
	for range count {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			return nil, err
		}
		defer listener.Close() // Held until all are chosen, so that they differ.
		ports = append(ports, listener.Addr().(*net.TCPAddr).Port)
	}
	return ports, nil
}
