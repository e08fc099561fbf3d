package kustomize

import (
	"cmp"
	"errors"
	"path/filepath"
	"slices"

	"sigs.k8s.io/kustomize/api/types"
	jsonyaml "sigs.k8s.io/yaml"

	"github.com/schedlint/schedlint/internal/disk"
	"github.com/schedlint/schedlint/internal/kube"
	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/loader/internal/helm"
	"github.com/schedlint/schedlint/loader/internal/problem"
	"github.com/schedlint/schedlint/loader/internal/remote"
	"github.com/schedlint/schedlint/loader/internal/tree"
)

const inflationKind = "HelmChartInflationGenerator"

// inflation is a chart that an entry of helmCharts, or a generator, asks for.
type inflation struct {
	types.HelmChart   `json:",inline"`
	types.HelmGlobals `json:",inline"`
	// values is the place of valuesInline.
	values helm.Values
	line   func() int
}

// path is where Kustomize looks for the chart before it would download it.
func (i inflation) path() string {
	home := cmp.Or(i.ChartHome, types.HelmDefaultHome)
	if i.Version != "" && i.Repo != "" {
		home = filepath.Join(home, i.Name+"-"+i.Version)
	}
	return filepath.Join(home, i.Name)
}

// inflations lists the charts, and the generators that are something else.
func (k *kustomization) inflations(files disk.FS) (charts []inflation, others []string) {
	for i, chart := range k.HelmCharts {
		values := helm.Values{Path: k.path, Field: source.Field{"helmCharts"}.Index(i).Key("valuesInline")}
		charts = append(
			charts,
			inflation{
				chart,
				*cmp.Or(k.HelmGlobals, &types.HelmGlobals{}),
				values,
				func() int { return k.lineOfText(chart.Name) },
			},
		)
	}
	for _, entry := range k.Generators {
		var generated []inflation
		documents := pluginConfigs(files, k.dir, entry)
		for _, document := range documents {
			chart := inflation{line: func() int { return k.lineOfText(entry) }}
			if !isInline(entry) && len(documents) == 1 {
				chart.values = helm.Values{Path: files.Join(k.dir, entry), Field: source.Field{"valuesInline"}}
			}
			if source.GetString(document, "kind") == inflationKind &&
				jsonyaml.Unmarshal(tree.Emit(document), &chart) == nil {
				generated = append(generated, chart)
			}
		}
		if len(generated) == 0 || len(generated) < len(documents) {
			generated = nil
			others = append(others, entry)
		}
		charts = append(charts, generated...)
	}
	return charts, others
}

// addCharts renders a kustomization's charts, and makes resources of them.
func (s *stage) addCharts(k *kustomization, namespace string) error {
	if s.request.Chart != nil && len(s.open) == 1 {
		return s.addChart(k, *s.request.Chart, false, 0)
	}
	charts, others := k.inflations(s.files)
	for _, chart := range charts {
		request, err := s.chartRequest(k, chart)
		request.Namespace = cmp.Or(chart.Namespace, namespace, request.Namespace)
		if err == nil {
			err = s.addChart(k, request, chart.SkipHooks, chart.line())
		}
		if err != nil && !errors.Is(err, errNotFetched) {
			return err
		}
	}
	k.HelmCharts = nil
	k.HelmGlobals = nil
	k.Generators = others
	return nil
}

func (s *stage) addChart(k *kustomization, request helm.Request, skipHooks bool, line int) error {
	output, err := s.renderChart(request)
	s.uses = append(s.uses, output.Uses...)
	s.missing = append(s.missing, output.Missing...)
	if err != nil {
		return err
	}
	for i, template := range output.Templates {
		documents, err := tree.Parse([]byte(template.Text))
		if err != nil {
			return problem.At(
				template.Place.Path,
				0,
				"this template's output is not YAML: at its line %d, %v",
				tree.Line(err),
				err,
			)
		}
		for j, document := range documents {
			if !helm.IsApplied(document) || skipHooks && helm.IsHook(document) {
				documents[j] = nil
			}
		}
		text, nameless := s.stampObjects(documents, Step{Kind: Template, Chart: len(s.charts), Template: i})
		if nameless != nil {
			return problem.At(
				template.Place.Path,
				0,
				"this template renders an object without the kind or metadata.name that Kustomize needs",
			)
		}
		k.Resources = append(k.Resources, s.put(k, text, line))
	}
	request.Without = output.Dropped
	s.charts = append(s.charts, Chart{request, output})
	return nil
}

func (s *stage) chartRequest(k *kustomization, chart inflation) (request helm.Request, err error) {
	request = s.request.Helm
	request.Chart = s.files.Join(k.dir, chart.path())
	switch {
	case helm.IsChart(s.files, request.Chart) && !request.Remotes.Escapes(k.dir, request.Chart):
	case chart.Repo == "":
		return request, problem.At(
			k.path,
			chart.line(),
			"chart %s is not in %s, and names no repo",
			chart.Name,
			s.files.Show(request.Chart),
		).Fix(
			"add its repo, or correct chartHome",
		)
	default:
		request.Chart, err = s.borrow(k, remote.ChartIn(chart.Repo, chart.Name, chart.Version), chart.line())
		if err != nil {
			return request, err
		}
	}
	request.ReleaseName = cmp.Or(chart.ReleaseName, request.ReleaseName)
	request.APIVersions = slices.Concat(request.APIVersions, chart.ApiVersions)
	if version, stated := kube.Minor(chart.KubeVersion); stated {
		request.KubeVersion = version
		request.AnyVersion = false
	}
	values, err := s.chartValues(k, chart, request.Chart)
	request.Values = append(values, request.Values...)
	return request, err
}

func (s *stage) chartValues(k *kustomization, chart inflation, path string) ([]helm.Values, error) {
	var layers []helm.Values
	references := chart.AdditionalValuesFiles
	inlineAt := 0
	hasInline := len(chart.ValuesInline) > 0
	switch {
	case hasInline && chart.ValuesMerge == "replace":
	case chart.ValuesFile != "":
		references = slices.Insert(slices.Clone(references), 0, chart.ValuesFile)
		if chart.ValuesMerge != "merge" {
			inlineAt = 1
		}
	case hasInline && chart.ValuesMerge == "merge":
		layers = append(
			layers,
			helm.Values{
				Path: filepath.Join(path, helm.ValuesFile),
				YAML: helm.ReadFile(s.files, path, helm.ValuesFile),
			},
		)
	}
	for _, reference := range references {
		path, err := s.resolve(k, reference)
		if err != nil {
			return nil, err
		}
		data, err := s.files.Read(path)
		if err != nil {
			return nil, problem.At(path, 0, "cannot read these values: %v", err)
		}
		layers = append(layers, helm.Values{Path: path, YAML: data})
	}
	if !hasInline {
		return layers, nil
	}
	var err error
	chart.values.YAML, err = jsonyaml.Marshal(chart.ValuesInline)
	return slices.Insert(layers, inlineAt, chart.values), err
}
