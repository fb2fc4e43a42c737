package fit_test

import (
	"cmp"
	"encoding/json"
	"math"
	"os"
	"path/filepath"
	"testing"

	"github.com/mlplat/kubectl-mlplat/internal/device"
	"github.com/mlplat/kubectl-mlplat/internal/fit"
	"github.com/mlplat/kubectl-mlplat/internal/fit/checkpoint"
)

const gib = 1 << 30

// outcome is what an engine did, by its public log.
type outcome struct {
	ID, Engine, Model, GPU, Outcome string
	Version                         string `json:"engine_version"`
	MemoryMiB                       int64  `json:"gpu_memory_mib"`
	Capability                      string `json:"compute_capability"`
	TP, PP, DP                      int
	Args                            []string
	Complete                        bool `json:"args_complete"`
	Stale                           bool
	Observed                        struct {
		Weights float64 `json:"weights_gib_per_gpu"`
		Cache   float64 `json:"kv_gib"`
	}
}

// corpus is the folder of real configs and outcomes. They are other people's, so the repository has no copy.
func corpus(t *testing.T) string {
	folder := cmp.Or(os.Getenv("MLPLAT_MODEL_CORPUS"), "../../../shared/models")
	if _, err := os.Stat(filepath.Join(folder, "cases.json")); err != nil {
		t.Skip("set MLPLAT_MODEL_CORPUS to a folder with cases.json and configs")
	}
	return folder
}

func readJSON(t *testing.T, path string, into any) {
	t.Helper()
	text, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(text, into)
	}
	if err != nil && !os.IsNotExist(err) {
		t.Fatal(err)
	}
}

func corpusFiles(t *testing.T, folder string) checkpoint.Files {
	t.Helper()
	var config json.RawMessage
	var size struct{ Bytes int64 }
	readJSON(t, filepath.Join(folder, "config.json"), &config)
	readJSON(t, filepath.Join(folder, "size.json"), &size)
	return checkpoint.Files{Name: folder, Config: config, WeightBytes: size.Bytes}
}

func (c outcome) setup(t *testing.T, files checkpoint.Files) fit.Setup {
	t.Helper()
	version, _ := fit.ParseVersion(c.Version)
	engine := fit.Engine{Name: c.Engine, Version: version, Args: c.Args}
	model, err := engine.Load(files)
	if err != nil {
		t.Fatal(err)
	}
	card, _ := device.Lookup(c.GPU)
	card.Memory = cmp.Or(c.MemoryMiB<<20, card.Memory)
	if capability, given := fit.ParseVersion(c.Capability); given {
		card.Capability = device.Capability(capability)
	}
	return fit.Setup{Model: model, Engine: engine, Card: device.Accelerator{Card: card}, Layout: fit.Layout{Tensor: max(c.TP, 1), Pipeline: c.PP, Data: c.DP}}
}

func TestAccuracy(t *testing.T) {
	folder := corpus(t)
	var cases []outcome
	readJSON(t, filepath.Join(folder, "cases.json"), &cases)
	for name, withSizes := range map[string]bool{"with the files' sizes": true, "from config.json alone": false} {
		t.Run(name, func(t *testing.T) {
			var started, warnedInVain, failures, refused, warned, pools int
			var sum, worst float64
			for _, c := range cases {
				if c.Stale {
					continue
				}
				files := corpusFiles(t, filepath.Join(folder, "configs", c.Model))
				if !withSizes {
					files.WeightBytes = 0
				}
				setup := c.setup(t, files)
				got := setup.Judge()
				if c.Outcome != "started" {
					failures++
					refused += count(got.Verdict == fit.No)
					warned += count(got.Verdict == fit.Tight)
					t.Logf("%s, %s: %s: %s", c.ID, c.Outcome, got.Verdict, got.Reason)
					continue
				}
				started++
				warnedInVain += count(got.Verdict == fit.Tight)
				if got.Verdict == fit.No {
					t.Errorf("%s started, but is refused: %s", c.ID, got.Reason)
				}
				if !c.Complete || c.Observed.Cache == 0 || setup.Engine.Version.Minor < 18 {
					continue
				}
				if got.Memory == nil {
					t.Errorf("%s has no figures: %s", c.ID, got.Reason)
					continue
				}
				miss := math.Abs(got.Memory.Cache/gib/c.Observed.Cache - 1)
				pools, sum, worst = pools+1, sum+miss, max(worst, miss)
				if miss > 0.005 {
					t.Logf("%s: pool %.2f for %.2f GiB, weights %.2f for %.2f GiB", c.ID, got.Memory.Cache/gib, c.Observed.Cache, got.Memory.Weights/gib, c.Observed.Weights)
				}
			}
			mean := sum / float64(pools)
			t.Logf("%d started, %d of them called tight; of %d failures, %d refused and %d called tight; %d pools, off by %.2f%% on average and %.2f%% at worst",
				started, warnedInVain, failures, refused, warned, pools, 100*mean, 100*worst)
			if 5*(refused+warned) < 4*failures {
				t.Error("fewer than 4 in 5 failures are foreseen")
			}
			if pools == 0 || mean > 0.03 {
				t.Error("the KV pool is off by more than 3% on average")
			}
		})
	}
}

// The sum of the tensors must explain the files, or else the two ways to the weights would disagree.
func TestWeightsFromConfigAlone(t *testing.T) {
	sizes, _ := filepath.Glob(filepath.Join(corpus(t), "configs/*/*/size.json"))
	for _, path := range sizes {
		model, err := checkpoint.Read(corpusFiles(t, filepath.Dir(path)))
		switch {
		case err != nil:
			t.Error(err)
		case model.Uncovered != "":
			t.Logf("%s: %s", model.Family, model.Uncovered)
		case math.Abs(model.Scale.Likely-1) > 0.01:
			t.Errorf("%s: the files are %.3f of what config.json explains", path, model.Scale.Likely)
		}
	}
}

func count(yes bool) int {
	if yes {
		return 1
	}
	return 0
}
