// Command kubectl-mlplat is a kubectl plugin that deploys an ML serving stack from one file.
package main

import (
	"os"

	"github.com/mlplat/kubectl-mlplat/internal/cli"
)

func main() {
	os.Exit(cli.Main())
}
