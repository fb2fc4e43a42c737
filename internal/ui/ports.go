package ui

import (
	"cmp"
	"fmt"

	"github.com/mlplat/kubectl-mlplat/internal/nodeport"
)

// PrintPorts prints a table of node ports and how many are free. Without headers it prints only the rows.
func (s Streams) PrintPorts(inventory *nodeport.Inventory, headers bool) error {
	var header []string
	if headers && len(inventory.Items) > 0 {
		header = []string{"PORT", "STATE", "NAMESPACE", "SERVICE", "USE", "RELEASE"}
	}
	var rows [][]string
	for _, entry := range inventory.Items {
		absent := "-"
		if entry.State == nodeport.Held && entry.Service == "" {
			absent = "unknown"
		}
		row := []string{fmt.Sprint(entry.Port), string(entry.State)}
		for _, cell := range []string{entry.Namespace, entry.Service, entry.Use, entry.Release} {
			row = append(row, cmp.Or(cell, absent))
		}
		rows = append(rows, row)
	}
	if err := Table(s.Out, header, rows); err != nil || !headers {
		return err
	}
	summary := fmt.Sprintf("How many of the %d node ports in %s are free is unknown.", inventory.Size, inventory.Range)
	if inventory.Free != nil {
		summary = fmt.Sprintf("%d of the %d node ports in %s are free.", *inventory.Free, inventory.Size, inventory.Range)
	}
	if len(rows) > 0 {
		summary = "\n" + summary
	}
	_, err := fmt.Fprintln(s.Out, summary)
	return err
}
