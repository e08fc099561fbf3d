package config

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
	"strconv"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/schedlint/schedlint/internal/inventory"
	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/internal/terraform"
)

// Nodes are the inputs of one inventory.
type Nodes []NodeInput

// NodeInput is a file or a folder that describes nodes, with what its code is evaluated with.
type NodeInput struct {
	Path     string   `json:"path"`
	VarFiles []string `json:"varFiles"`
	// Vars come after the var files.
	Vars      map[string]json.RawMessage `json:"vars"`
	Workspace string                     `json:"workspace"`
	Cluster   string                     `json:"cluster"`
}

// UnmarshalJSON also takes a single input.
func (n *Nodes) UnmarshalJSON(data []byte) error {
	if !bytes.HasPrefix(data, []byte("[")) {
		data = slices.Concat([]byte("["), data, []byte("]"))
	}
	return json.Unmarshal(data, (*[]NodeInput)(n))
}

// UnmarshalJSON also takes a lone path.
func (in *NodeInput) UnmarshalJSON(data []byte) error {
	if bytes.HasPrefix(data, []byte(`"`)) {
		return json.Unmarshal(data, &in.Path)
	}
	// A type without this method gets the usual decoding.
	type fields NodeInput
	return json.Unmarshal(data, (*fields)(in))
}

// Inputs gives the nodes as an inventory is loaded from them.
func (n Nodes) Inputs() (inputs inventory.Inputs) {
	for _, in := range n {
		input := inventory.Input{Path: in.Path, Workspace: in.Workspace, Cluster: in.Cluster}
		for _, file := range in.VarFiles {
			input.Assignments = append(input.Assignments, terraform.Assignment{File: file})
		}
		for _, name := range slices.Sorted(maps.Keys(in.Vars)) {
			assignment := terraform.Assignment{Name: name, Value: asTyped(in.Vars[name])}
			input.Assignments = append(input.Assignments, assignment)
		}
		inputs = append(inputs, input)
	}
	return inputs
}

// asTyped gives a value as it would be typed after --var: a string without its quotes. Other JSON is valid HCL.
func asTyped(value json.RawMessage) string {
	var text string
	if json.Unmarshal(value, &text) == nil {
		return text
	}
	return string(value)
}

func (n Nodes) eachPath(visit func(*string)) {
	for i := range n {
		visit(&n[i].Path)
		for j := range n[i].VarFiles {
			visit(&n[i].VarFiles[j])
		}
	}
}

// NodeFiles lists the paths and var files of all the config's inventories.
func (c *Config) NodeFiles() []string {
	files := c.Nodes.Inputs().Files()
	for _, name := range c.EnvironmentNames() {
		files = append(files, c.Environments[name].Nodes.Inputs().Files()...)
	}
	return files
}

// keepNumbersAsWritten keeps the 0 of a variable such as version: 1.30.
func (n Nodes) keepNumbersAsWritten(written *yaml.Node) {
	items := source.Elements(written)
	if len(items) == 0 {
		items = []*yaml.Node{written}
	}
	for i, in := range n {
		for name, value := range source.Pairs(source.Get(items[i], "vars")) {
			if source.TypeOf(value) == source.Number {
				in.Vars[name.Value] = json.RawMessage(strconv.Quote(value.Value))
			}
		}
	}
}
