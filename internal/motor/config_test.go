package motor_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
	"github.com/mlplat/kubectl-mlplat/internal/exit"
	"github.com/mlplat/kubectl-mlplat/internal/motor/config"
	"github.com/mlplat/kubectl-mlplat/internal/motor/objects"
	"github.com/mlplat/kubectl-mlplat/test/motorfixture"
)

func wantRefusal(t *testing.T, input config.Input, texts ...string) {
	t.Helper()
	_, err := config.Parse(input)
	if exit.CodeOf(err) != exit.Usage {
		t.Fatalf("got %v, want a usage error", err)
	}
	for _, text := range texts {
		if !strings.Contains(err.Error(), text) {
			t.Errorf("the error lacks %q:\n%v", text, err)
		}
	}
}

func TestFaultsAreRefused(t *testing.T) {
	const june, newer = motorfixture.June, motorfixture.Newer
	for _, test := range []struct{ generation, assignments, want string }{
		{june, "image_name=", "image_name: is empty"},
		{june, "image_name=<镜像>", "is a placeholder"},
		{june, "weight_mount_path=<path>", "is a placeholder"},
		{june, "weight_mount_path=/mnt/configmap", "the pods need /mnt/configmap"},
		{june, "job_id=My_Job", `job_id: "My_Job" cannot be used`},
		{june, "job_id=null Job_id=chat", `"Job_id" a misspelling`},
		{june, "hardware_type=800I_A4", "is not one of 800I_A2"},
		{june, "deploy_mode=multi-deployment", `did you mean "multi_deployment"`},
		{june, "p_instances_num=17", "from 1 to 16, not 17"},
		{june, "p_instances_num=2.9", "whole number"},
		{june, "p_instances_num=true", "whole number"},
		{june, "e_instances_num=1000", "from 0 to 16"},
		{june, "single_d_instance_pod_num=-1", "from 1 to 1024"},
		{june, "d_instances_num=null", "d_instances_num: is required"},
		{june, "Deploy_Mode=x", `wrong case; write "deploy_mode"`},
		{june, "hybrid_instances_num=1", "p_instances_num: cannot be used with hybrid_instances_num"},
		{june, "hybrid_instances_num=1", `must be "single_node"`},
		{june, "deploy_mode=single_container e_instances_num=1", "runs prefill and decode only"},
		{june, "coordinator_obs_node_port=31015", "port 31015 is also that of"},
		{june, "coordinator_obs_node_port=any", "whole number"},
		{june, "deploy_mode=infer_service_set coordinator_service_name=" + strings.Repeat("a", 50), "(69 characters)"},
		{june, "coordinator_service_name=mindie-motor-coordinator-obs", "another of Motor's Services"},
		{june, "kv_cache_pool_config.port=1", "eviction_ratio: is required"},
		{june, "kv_cache_store_config.port=1", "reads kv_cache_pool_config instead"},
		{newer, "kv_cache_pool_config.port=1", "reads kv_cache_store_config instead"},
		{june, "motor_engine_prefill_config.engine_config.kv_transfer_config.kv_connector=MultiConnector", "kv_cache_pool_config: is required"},
		{newer, "dshm_size=64", "a size with a unit"},
		{newer, "decode_node_selector=rack", "must be an object"},
		{newer, "motor_controller_config.additional_labels.app=x", "identifies the pods"},
		{newer, `storage={"type":"pvc"}`, "storage_class_name: is required"},
		{newer, `storage=[{"type":"pvc","claim_name":"a","size":"1Gi"}]`, "storage[0].size: describes a new claim"},
		{newer, `storage=[{"type":"hostpath","path":"/data/../etc"}]`, "must lie under /data or /mnt"},
		{newer, `storage=[{"type":"pvc","claim_name":"a","mount_path":"/mnt/weight/"}]`, "already the path of the volume weight-mount"},
		{newer, `storage={"type":"pvc","claim_name":"a"} motor_engine_decode_config.engine_config.kv_transfer_config=` +
			`{"kv_connector":"UCMConnector","extra":{"storage_backends":"/mnt/store-0:/tmp"}}`, `storage_backends names "/tmp"`},
		{june, "motor_deploy_config.job_id.name=x", "job_id is a string, not an object"},
		{june, ".image_name=x", "did you mean motor_deploy_config.image_name"},

		{newer, "deploy_mode=rbg", "does not support RoleBasedGroup"},
		{newer, "motor_deploy_config.rbg_config.name=x", "does not support RoleBasedGroup"},
		{newer, "scaling_policy.min=1", "scaling_policy: kubectl mlplat does not support"},
		{newer, "motor_coordinator_config.render_config.enable=true", "render sidecar"},
		{newer, "motor_container_snapshot_config.enable_snapshot=true", "container snapshots"},
		{newer, "kv_cache_store_config.target_job_id=other", "shared with another job"},
		{newer, "kv_cache_store_config.master_server_address=host:1", "external KV store"},
		{newer, "kv_cache_store_config.backend=yuanrong", "yuanrong KV store"},
		{newer, "motor_controller_config.fault_tolerance_config.enable_dp_scale_down=true " +
			"motor_engine_decode_config.engine_config.enable_fault_tolerance=true", "data-parallel scale-down"},
	} {
		t.Run(test.assignments, func(t *testing.T) {
			wantRefusal(t, inputOf(t, test.generation, strings.Fields(test.assignments)...), test.want)
		})
	}
}

func TestARunawayFileIsRefused(t *testing.T) {
	input := inputOf(t, motorfixture.June)
	input.Env.Text = `{"a": [` + strings.Repeat("0,", 10000) + "0]}"
	wantRefusal(t, input, "more than the limit of 10000 values")
}

func TestFaultsInEnvAreRefused(t *testing.T) {
	for variable, want := range map[string]string{
		`"A B": 1`:                       "is not a variable name",
		`"A": "$(date"`:                  "could not close",
		`"A": "\u0000"`:                  "NUL",
		`"MOTOR_ENABLE_IPC_HOST": "yes"`: "must be 1, true, 0 or false",
		`"ASCEND_GLOBAL_RESOURCE_CONFIG": "{\"protocol\": [\"uboe:device\"]}"`: "does not support A5 host-NIC pods",
	} {
		input := inputOf(t, motorfixture.Newer, "hardware_type=Ascend950")
		input.Env.Text = "{\"motor_common_env\": {\n" + variable + "}}"
		wantRefusal(t, input, "env.json:2: motor_common_env.", want)
	}
}

func TestAllFaultsComeAtOnceWithTheirLines(t *testing.T) {
	input := inputOf(t, motorfixture.June, "d_pod_npu_num=0")
	input.UserConfig.Text = strings.NewReplacer("800I_A3", "900", `"p_instances_num": 1`, `"p_instances_num": 0`).Replace(input.UserConfig.Text)
	wantRefusal(t, input, "user_config.json:7: motor_deploy_config.hardware_type", "user_config.json:8: motor_deploy_config.p_instances_num",
		"--set: motor_deploy_config.d_pod_npu_num")
}

func TestOddButHarmlessSettingsAreAccepted(t *testing.T) {
	for assignment, warning := range map[string]string{
		"motor_controller_config.standby_config={}":                                "",
		"motor_coordinator_config.render_config.enable=false":                      "",
		"motor_container_snapshot_config.enable_snapshot=false":                    "",
		"motor_controller_config.fault_tolerance_config.enable_dp_scale_down=true": "",
		".kv_cache_store_config={}":                                                "",
		"dshm_size=false":                                                          "",
		"anything.at.all=1":                                                        "",
		"weight_mount_pth=/a":                                                      `unknown key, which has no effect on the deployment; did you mean "weight_mount_path"?`,
		"e_instances_num=1":                                                        "motor_engine_encode_config: is missing or empty",
	} {
		warnings := render(t, inputOf(t, motorfixture.June, assignment), bundle.Memory{}).Warnings
		if warning == "" && len(warnings) > 0 || warning != "" && !slices.ContainsFunc(warnings, func(w string) bool { return strings.Contains(w, warning) }) {
			t.Errorf("%s: warnings %q, want %q", assignment, warnings, warning)
		}
	}
}

func TestOpaqueSectionsReachThePodsIntact(t *testing.T) {
	input := inputOf(t, motorfixture.June)
	input.UserConfig.Text = strings.Replace(input.UserConfig.Text, `"version": "v2.0"`,
		`"zeta": {"b": 1.10, "a": [12345678901234567890, 1e-5, null], "名": "<\u00e9&>"}`, 1)
	const want = `{
  "zeta": {
    "b": 1.10,
    "a": [
      12345678901234567890,
      1e-5,
      null
    ],
    "名": "<\u00e9&>"
  },
`
	if got := configMap(t, render(t, input, bundle.Memory{}))[config.UserConfigKey]; !strings.HasPrefix(got, want) {
		t.Errorf("got\n%s\nwant it to start with\n%s", got, want)
	}
}

func TestChangesIgnoreDefaultsAndSpelling(t *testing.T) {
	const pool = `.kv_cache_pool_config={"eviction_high_watermark_ratio":0.9,"eviction_ratio":0.1}`
	deployed := parse(t, inputOf(t, motorfixture.June, "deploy_mode=infer_service_set", pool, "kv_cache_pool_config.port=50088", "a.b=1e-05", "a.api_key=old"))
	input := inputOf(t, motorfixture.June, "deploy_mode=null", pool, "a.b=0.00001", "a.c=null", "a.api_key=new", `d_instances_num="2"`, "north_config.ip=10.0.0.1")
	input.Env.Text = strings.Replace(input.Env.Text, "8", "9", 1)
	var got []string
	for _, change := range parse(t, input).ChangesFrom(deployed) {
		line := change.Origin.Path + " " + change.Summary()
		if change.IsCount() {
			line += " (count)"
		}
		if change.IsReloaded() {
			line += " (reloaded)"
		}
		got = append(got, line)
	}
	want := []string{
		"a.api_key changed",
		"motor_deploy_config.d_instances_num changed from 1 to 2 (count)",
		"motor_engine_prefill_env.THREADS changed",
		`north_config.ip changed from unset to "10.0.0.1" (reloaded)`,
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q\nwant %q", got, want)
	}
}

// FuzzParse checks that no input panics, and that whatever is accepted can be stored and rendered again.
func FuzzParse(f *testing.F) {
	f.Add(motorfixture.UserConfig, motorfixture.Env, "motor_deploy_config.storage=[{}]")
	for _, folder := range []string{"june-multi", "june-single", "newer-set", "latest-hybrid"} {
		f.Add(readText(f, goldenFolder, folder, "user_config.json"), readText(f, goldenFolder, folder, "env.json"), "a=1")
	}
	inputs := []config.Input{inputOf(f, motorfixture.June), inputOf(f, motorfixture.Latest)}
	f.Fuzz(func(t *testing.T, userConfig, env, assignment string) {
		for _, input := range inputs {
			input.UserConfig.Text, input.Env.Text, input.Assignments = userConfig, env, []string{assignment}
			cfg, err := config.Parse(input)
			if err != nil {
				continue
			}
			stored := parse(t, cfg.Stored())
			if changes := stored.ChangesFrom(cfg); len(changes) > 0 {
				t.Errorf("storing changed %v", changes)
			}
			if _, err := objects.Render(stored, bundle.Memory{}); err != nil && exit.CodeOf(err) != exit.Usage {
				t.Error(err)
			}
		}
	})
}
