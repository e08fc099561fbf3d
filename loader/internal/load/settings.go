package load

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/kube"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/loader/internal/helm"
	"github.com/schedlint/schedlint/loader/internal/problem"
)

// settings say how to read a source.
type settings struct {
	// chart is a request that lacks only its chart. Its Namespace is also
	// that of objects that name none.
	chart helm.Request
	// problems are those of the values files. With an error among them no
	// chart is rendered, since it would not be the chart that was meant.
	problems []finding.Finding
}

func (r *run) newSettings(given Source, stated string) (settings, error) {
	version, err := kube.ParseVersion(stated)
	if err != nil {
		return settings{}, err
	}
	made := settings{chart: helm.Request{
		ReleaseName: given.ReleaseName, Namespace: given.Namespace,
		KubeVersion: version, AnyVersion: stated == "", APIVersions: r.options.APIVersions, Remotes: r.options.Remotes,
	}}
	for _, name := range given.Values {
		layer, problems := r.readValues(name)
		made.chart.Values = append(made.chart.Values, layer)
		made.problems = append(made.problems, problems...)
	}
	for _, set := range given.Set {
		if err := helm.CheckSet(set); err != nil {
			return made, fmt.Errorf("cannot use --set: %w", err)
		}
		made.chart.Values = append(made.chart.Values, helm.Values{Set: set})
	}
	return made, nil
}

// readValues reads a values file here, once, since it may be a pipe.
func (r *run) readValues(name string) (helm.Values, []finding.Finding) {
	path := r.files.Abs(name)
	data, err := r.files.ReadNamed(path)
	if err != nil {
		failure := problem.At(
			path,
			0,
			"cannot read the values file %s: %v",
			r.files.Show(path),
			err,
		).Fix(
			"correct the path",
		)
		return helm.Values{Path: path}, []finding.Finding{r.files.Finding(failure)}
	}
	return helm.Values{Path: path, YAML: data}, r.checkYAML(path, data)
}

// checkYAML finds what does not parse in a file, and the keys written twice.
func (r *run) checkYAML(path string, data []byte) []finding.Finding {
	var problems []finding.Finding
	for _, document := range source.Split(r.files.Show(path), data) {
		if parsed, err := document.Parse(); err != nil {
			problems = append(problems, manifest.LoadError(err))
		} else {
			problems = append(problems, manifest.DuplicateKeys(parsed)...)
		}
	}
	return problems
}

// under returns the settings with those of the command line laid over them.
func (s settings) under(overrides settings) settings {
	s.chart.Values = slices.Concat(s.chart.Values, overrides.chart.Values)
	s.chart.ReleaseName = cmp.Or(overrides.chart.ReleaseName, s.chart.ReleaseName)
	s.chart.Namespace = cmp.Or(overrides.chart.Namespace, s.chart.Namespace)
	s.problems = slices.Concat(s.problems, overrides.problems)
	return s
}

func (s settings) broken() bool {
	return slices.ContainsFunc(
		s.problems,
		func(failure finding.Finding) bool { return failure.Severity == finding.Error },
	)
}

func (r *run) readOptions(namespace string, rendered bool) manifest.Options {
	return manifest.Options{Namespace: namespace, Workloads: r.options.Workloads, Rendered: rendered}
}
