package stack

import (
	_ "embed" // for the schema
)

// SchemaFile is where init puts the schema, for editors to find.
const SchemaFile = "mlplat.schema.json"

// The doc comments of the types are not in the binary, so "go test ./internal/stack -update" makes this file from them.
//
//go:embed schema.json
var schema string

// Schema returns the stack file's JSON Schema.
func Schema() string { return schema }
