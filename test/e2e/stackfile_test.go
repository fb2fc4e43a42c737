package e2e

import (
	"strings"
	"syscall"
	"testing"

	"github.com/mlplat/kubectl-mlplat/test/harness"
)

func TestInitAsksAndItsStarterDeploys(t *testing.T) {
	f := setup(t)
	terminal := f.Terminal("init")
	for _, step := range [][2]string{
		{"Name of the release", "My Shop"},
		{"is not a valid name", "shop"},
		{"First component", "database"},
		{"choose one of app, model, llm, kafka", ""},
		{"Image", "registry.example/mine:1"},
	} {
		terminal.Expect(step[0])
		terminal.Answer(step[1] + harness.Enter)
	}
	terminal.Wait().Exits(0)

	f.MustRun("deploy")
	if image := f.Deployment("web").Spec.Template.Spec.Containers[0].Image; image != "registry.example/mine:1" {
		t.Errorf("the image is %s", image)
	}
	if text := f.Read("mlplat.yaml"); !strings.Contains(text, "\nname: shop ") {
		t.Errorf("the starter is:\n%s", text)
	}
}

func TestInitWritesNothingWhenInterrupted(t *testing.T) {
	f := setup(t)
	terminal := f.Terminal("init")
	terminal.Expect("Name of the release")
	terminal.Answer(harness.CtrlC)
	terminal.Wait().Exits(130)
	terminal = f.Terminal("init")
	terminal.Expect("Name of the release")
	terminal.Signal(syscall.SIGTERM)
	terminal.Wait().Exits(130)
	f.Run("render").Exits(2).Says("no such file")
}

// The server defaults and normalises much of what these settings render. None of that may look like a change.
func TestEveryPodSettingDeploysAndSettles(t *testing.T) {
	f := setup(t)
	f.Claim("ml-models")
	f.Stack(`
		defaults:
		  labels: {team: search}
		  annotations: {example.com/owner: 搜索 & ranking}
		  resources: {requests: {cpu: 5e-2, memory: 0.125Gi}, limits: {memory: 1024Mi}}
		models:
		  iris:
		    image: iris:1
		    version: 1.10
		    accelerators: 1
		    tolerations: [{key: nvidia.com/gpu, operator: Exists}]
		    mounts:
		      - {mountPath: /cache, claim: ml-models, subPath: cache}
		      - {mountPath: /dev/shm, emptyDir: {medium: Memory, sizeLimit: 0.5Gi}}
		      - {mountPath: /scratch, emptyDir: {}}
		      - {mountPath: /host, hostPath: /mnt}
		apps:
		  web:
		    image: web:1
		    needs: [iris, worker]
		    env:
		      EMPTY: ""
		      A: no
		      IP: {field: status.podIP}
		      TOKEN: {secret: absent, key: token, optional: true}
		      URL: {expand: "http://$(IRIS_ENDPOINT)"}
		    envFrom: [{configMapRef: {name: absent, optional: true}}]
		    readinessProbe: {httpGet: {path: /ready}}
		    livenessProbe: {grpc: {}}
		    autoscale: {maxReplicas: 3, memory: 70, behavior: {scaleDown: {stabilizationWindowSeconds: 60}}}
		    podTemplate:
		      spec:
		        containers:
		          - name: proxy
		            image: proxy:1
		            ports: [{containerPort: 9000}]
		            env: [{name: NODE, valueFrom: {fieldRef: {fieldPath: spec.nodeName}}}]
		  worker:
		    image: worker:1
		    port: 0
		    strategy: {type: Recreate}
	`)
	f.MustRun("deploy")
	f.MustRun("deploy").WroteNothing()
	f.MustRun("diff")
}

func TestRenderedObjectsSuitKubectl(t *testing.T) {
	f := setup(t)
	f.Stack(`apps: {web: {image: web:1, env: {A: no, B: 0123, C: "1.10", D: " two\n lines\n"}}}`)
	for _, format := range []string{"yaml", "json"} {
		f.Write("objects", f.MustRun("render", "-o", format).Stdout)
		f.Kubectl("apply", "-f", "objects").Exits(0)
		var values []string
		for _, variable := range f.Deployment("web").Spec.Template.Spec.Containers[0].Env {
			values = append(values, variable.Value)
		}
		if got := strings.Join(values, "|"); got != "no|0123|1.10| two\n lines\n|void" {
			t.Errorf("through %s the values became %q", format, got)
		}
	}
}
