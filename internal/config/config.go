// Package config reads .schedlint.yaml.
//
// read.go finds and decodes the file, after checking it against config.schema.json. check.go looks
// for the mistakes that a schema cannot see. Package starter writes a first config.
package config

import (
	"encoding/json"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/schedlint/schedlint/internal/config/policy"
	"github.com/schedlint/schedlint/internal/disk"
	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/loader"
)

const (
	// Off stands in for the severity of a rule that does not run.
	Off finding.Severity = "off"
	// Never stands in for the severity that fails a run, when none does.
	Never finding.Severity = "never"
	// Shared ends the name of an environment's unit once other units have joined it.
	Shared = "[shared]"
	// TiersRule is the rule that takes the option max.
	TiersRule = "priority-too-many-tiers"
)

// Config is a checked config. The zero value is that of a project without one.
// Paths have been made relative to the working folder, and globs absolute.
type Config struct {
	// Path is the file itself.
	Path         string                     `json:"-"`
	Nodes        Nodes                      `json:"nodes"`
	KubeVersion  string                     `json:"-"`
	FeatureGates map[string]bool            `json:"featureGates"`
	Remotes      []loader.Remote            `json:"remotes"`
	Helmfile     loader.HelmfileSettings    `json:"helmfile"`
	Baseline     string                     `json:"baseline"`
	MinSeverity  finding.Severity           `json:"minSeverity"`
	FailOn       finding.Severity           `json:"failOn"`
	Exclude      []string                   `json:"exclude"`
	Rules        map[string]Rule            `json:"rules"`
	Ignore       []Ignore                   `json:"ignore"`
	Policy       policy.Policy              `json:"policy"`
	Sidecars     []policy.Sidecar           `json:"sidecars"`
	Workloads    []manifest.WorkloadMapping `json:"-"`
	Environments map[string]Environment     `json:"environments"`
}

// Paths lists the environments' sources, and the other files and folders that the config names.
func (c *Config) Paths() (sources, others []string) {
	others = slices.Concat(c.NodeFiles(), []string{c.Baseline}, c.Helmfile.StateValues)
	for _, remote := range c.Remotes {
		others = append(others, remote.Path)
	}
	for _, environment := range c.Environments {
		for _, source := range environment.Sources {
			sources = append(sources, source.Path)
			others = append(others, source.Values...)
		}
	}
	return sources, others
}

// EnvironmentNames are sorted.
func (c *Config) EnvironmentNames() []string { return slices.Sorted(maps.Keys(c.Environments)) }

// Rule is the settings of one rule.
type Rule struct {
	// Severity is empty where the rule keeps its own.
	Severity finding.Severity `json:"severity"`
	Max      int              `json:"max"`
}

// UnmarshalJSON also takes a lone severity.
func (r *Rule) UnmarshalJSON(data []byte) error {
	if strings.HasPrefix(string(data), `"`) {
		return json.Unmarshal(data, &r.Severity)
	}
	// A type without this method gets the usual decoding.
	type fields Rule
	return json.Unmarshal(data, (*fields)(r))
}

// Environment is a set of sources that share a cluster, with the inventory of that cluster.
type Environment struct {
	loader.Environment
	Nodes Nodes `json:"nodes"`
}

// Ignore accepts a rule's findings. Object, Path and Environment narrow it.
type Ignore struct {
	Rule        string          `json:"rule"`
	Object      string          `json:"object"`
	Path        string          `json:"path"`
	Environment string          `json:"environment"`
	Reason      string          `json:"reason"`
	Location    source.Location `json:"-"`

	// dir is where the paths of findings start.
	dir disk.Dir
}

// MatchesObject reports whether the ignore's glob names the object.
func (i Ignore) MatchesObject(o finding.Object) bool {
	if i.Object == "" {
		return true
	}
	names := []string{o.Kind, o.Kind + "/" + o.Name, o.Kind + "/" + o.Namespace + "/" + o.Name}
	// Users of kubectl write kinds in lower case.
	return o.Kind != "" && slices.ContainsFunc(names, func(name string) bool {
		return doublestar.MatchUnvalidated(strings.ToLower(i.Object), strings.ToLower(name))
	})
}

// MatchesPlace reports whether the ignore holds in a unit, for a file.
func (i Ignore) MatchesPlace(unit, path string) bool {
	if i.Environment != "" && i.Environment != strings.TrimSuffix(unit, Shared) {
		return false
	}
	const andAllBelow = "{,/**}"
	return i.Path == "" || doublestar.MatchUnvalidated(i.Path+andAllBelow, filepath.ToSlash(i.dir.Abs(path)))
}
