package motorfixture

import "regexp"

// WeightPath stands in for a placeholder weight_mount_path.
const WeightPath = "/mnt/models"

// FillPlaceholders returns the values for --set that complete one of Motor's own example configs.
func FillPlaceholders(userConfig string) []string {
	var assignments []string
	if regexp.MustCompile(`"image_name":\s*"["<]`).MatchString(userConfig) {
		assignments = append(assignments, "motor_deploy_config.image_name=registry.example/motor:1")
	}
	if regexp.MustCompile(`"weight_mount_path":\s*"<`).MatchString(userConfig) {
		assignments = append(assignments, "motor_deploy_config.weight_mount_path="+WeightPath)
	}
	return assignments
}
