package sources

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/internal/terraform"
	"github.com/schedlint/schedlint/loader/internal/helm"
	"github.com/schedlint/schedlint/loader/internal/helmfile"
	"github.com/schedlint/schedlint/loader/internal/problem"
)

// Settings say how to render.
type Settings struct {
	// Chart is a request that lacks only its chart. Its Namespace is also
	// that of objects that name none.
	Chart helm.Request
	// Problems are those of the values files.
	Problems []finding.Finding

	Helmfile helmfile.Settings
	// Selected picks among the environments of helmfiles. Environment, if set, is the one that the config asks for.
	Selected    []string
	Environment string
	Variables   []Variables
}

// Variables are for the root module of Terraform at Path, or for all if that is empty.
type Variables struct {
	Path        string
	Assignments []terraform.Assignment
	Workspace   string
}

func inNamespace(namespace string) Settings {
	return Settings{Chart: helm.Request{Namespace: namespace}}
}

// IsBroken reports whether a values file cannot be used. No chart is then rendered, since it would
// not be the one that was meant.
func (s Settings) IsBroken() bool {
	return slices.ContainsFunc(s.Problems, func(f finding.Finding) bool { return f.Severity == finding.Error })
}

// OverriddenBy lays the settings of the command line over these.
func (s Settings) OverriddenBy(overrides Settings) Settings {
	s.Chart.Values = slices.Concat(s.Chart.Values, overrides.Chart.Values)
	s.Chart.ReleaseName = cmp.Or(overrides.Chart.ReleaseName, s.Chart.ReleaseName)
	s.Chart.Namespace = cmp.Or(overrides.Chart.Namespace, s.Chart.Namespace)
	s.Problems = slices.Concat(s.Problems, overrides.Problems)
	s.Helmfile = overrides.Helmfile
	return s
}

// WithValuesFile adds a layer of values. The file is read here, once, since it may be a pipe.
func (l *Loader) WithValuesFile(s Settings, name string) Settings {
	path := l.Files.Abs(name)
	layer := helm.Values{Path: path}
	var problems []finding.Finding
	if data, err := l.Files.ReadNamed(path); err != nil {
		failure := problem.At(path, 0, "cannot read the values file %s: %v", l.Files.Show(path), err)
		problems = []finding.Finding{l.Files.Finding(failure.Fix("correct the path"))}
	} else {
		layer.YAML = data
		problems = l.checkYAML(path, data)
	}
	s.Chart.Values = append(slices.Clip(s.Chart.Values), layer)
	s.Problems = slices.Concat(s.Problems, problems)
	return s
}

// WithSet adds what --set takes as a layer of values.
func (s Settings) WithSet(text string) (Settings, error) {
	if err := helm.CheckSet(text); err != nil {
		return s, fmt.Errorf("cannot use --set: %w", err)
	}
	s.Chart.Values = append(slices.Clip(s.Chart.Values), helm.Values{Set: text})
	return s, nil
}

// checkYAML finds what does not parse in a file, and the keys written twice.
func (l *Loader) checkYAML(path string, data []byte) []finding.Finding {
	var problems []finding.Finding
	for _, document := range source.Split(l.Files.Show(path), data) {
		if parsed, err := document.Parse(); err != nil {
			problems = append(problems, manifest.LoadError(err))
		} else {
			problems = append(problems, manifest.DuplicateKeys(parsed)...)
		}
	}
	return problems
}
