package motor

import "github.com/mlplat/kubectl-mlplat/internal/check"

// UpdateCheck compares Motor's files with the deployed ones.
func UpdateCheck() check.Check { return check.Check{Name: "update", Mandatory: true} }

// OperatorCheck finds the changes that infer-operator would ignore.
func OperatorCheck() check.Check { return check.Check{Name: "operator", WarnsWhenSkipped: true} }
