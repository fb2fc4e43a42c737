// Package activity reads how busy accelerators are, from their vendors' exporters or from a Prometheus that scrapes those.
package activity

import (
	"slices"
	"strings"

	"github.com/prometheus/common/model"
)

// A dialect is the names that one exporter gives to its metrics and labels.
// Where there are several for one figure, the first that a card has counts.
type dialect struct {
	busy []gauge
	// These are in MiB. Without a total, it is the sum of used, free and reserved.
	used, total, free, reserved []string

	// card are the labels that tell a card, or a partition of one, from all others.
	card []model.LabelName
	// product and partition name the card's model, and the kind of partition if it is one.
	product, partition model.LabelName
	// busyIsOfWholeCard means that the exporter cannot tell how busy a partition is.
	busyIsOfWholeCard bool
}

// gauge is a metric that runs from zero to full.
type gauge struct {
	name string
	full float64
}

func dialects() []dialect {
	return []dialect{
		{
			// NVIDIA's DCGM exporter has only the second gauge for MIG.
			busy: []gauge{{"DCGM_FI_DEV_GPU_UTIL", 100}, {"DCGM_FI_PROF_GR_ENGINE_ACTIVE", 1}},
			used: []string{"DCGM_FI_DEV_FB_USED"}, total: []string{"DCGM_FI_DEV_FB_TOTAL"},
			free: []string{"DCGM_FI_DEV_FB_FREE"}, reserved: []string{"DCGM_FI_DEV_FB_RESERVED"},
			card:    []model.LabelName{"UUID", "uuid", "gpu", "GPU_I_ID"},
			product: "modelName", partition: "GPU_I_PROFILE",
		},
		{
			// Ascend's npu-exporter. A 910 has HBM, and a 310P has only the other memory.
			busy:    []gauge{{"npu_chip_info_utilization", 100}},
			used:    []string{"npu_chip_info_hbm_used_memory", "npu_chip_info_used_memory"},
			total:   []string{"npu_chip_info_hbm_total_memory", "npu_chip_info_total_memory"},
			card:    []model.LabelName{"vdie_id", "id"},
			product: "model_name",
		},
		{
			// AMD's device-metrics-exporter, which is often set to put amd_ in front.
			busy:    []gauge{{"gpu_gfx_activity", 100}, {"amd_gpu_gfx_activity", 100}},
			used:    []string{"gpu_used_vram", "amd_gpu_used_vram"},
			total:   []string{"gpu_total_vram", "amd_gpu_total_vram"},
			card:    []model.LabelName{"hostname", "serial_number", "gpu_id", "gpu_partition_id"},
			product: "card_model", partition: "gpu_compute_partition_type", busyIsOfWholeCard: true,
		},
	}
}

func (d dialect) metrics() []string {
	names := slices.Concat(d.used, d.total, d.free, d.reserved)
	for _, g := range d.busy {
		names = append(names, g.name)
	}
	return names
}

func allMetrics() []string {
	var names []string
	for _, d := range dialects() {
		names = append(names, d.metrics()...)
	}
	return names
}

func (d dialect) cardOf(labels model.Metric) string {
	parts := make([]string, len(d.card))
	for i, name := range d.card {
		parts[i] = string(labels[name])
	}
	return strings.Join(parts, "/")
}

// partitionOf is empty for a whole card.
func (d dialect) partitionOf(labels model.Metric) string {
	partition := strings.ToLower(string(labels[d.partition]))
	if slices.Contains([]string{"spx", "none", "na"}, partition) {
		return ""
	}
	return partition
}

func (d dialect) knowsBusy(labels model.Metric) bool {
	return !d.busyIsOfWholeCard || d.partitionOf(labels) == ""
}
