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
	// inlineValues says where valuesInline is written.
	inlineValues helm.Values
	// entry is the text by which its line of the kustomization is found.
	entry string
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
func (k *kustomization) inflations(files disk.FS) (charts []inflation, otherGenerators []string) {
	for i, chart := range k.HelmCharts {
		listed := inflation{
			HelmChart:    chart,
			inlineValues: helm.Values{Path: k.path, Field: source.Field{"helmCharts"}.Index(i).Key("valuesInline")},
			entry:        chart.Name,
		}
		if k.HelmGlobals != nil {
			listed.HelmGlobals = *k.HelmGlobals
		}
		charts = append(charts, listed)
	}
	for _, entry := range k.Generators {
		generated := k.inflationsOfGenerator(files, entry)
		if len(generated) == 0 {
			otherGenerators = append(otherGenerators, entry)
		}
		charts = append(charts, generated...)
	}
	return charts, otherGenerators
}

// inflationsOfGenerator gives nothing unless every document of the entry asks for a chart.
func (k *kustomization) inflationsOfGenerator(files disk.FS, entry string) []inflation {
	var charts []inflation
	documents := pluginConfigs(files, k.dir, entry)
	for _, document := range documents {
		if source.GetString(document, "kind") != inflationKind {
			return nil
		}
		chart := inflation{entry: entry}
		if jsonyaml.Unmarshal(tree.Emit(document), &chart) != nil {
			return nil
		}
		if !isInline(entry) && len(documents) == 1 {
			chart.inlineValues = helm.Values{Path: files.Join(k.dir, entry), Field: source.Field{"valuesInline"}}
		}
		charts = append(charts, chart)
	}
	return charts
}

// addCharts renders a kustomization's charts, and makes resources of them.
func (s *stage) addCharts(k *kustomization, namespace string) error {
	isRoot := len(s.inProgress) == 1
	if isRoot && s.request.Chart != nil {
		return s.addChart(k, *s.request.Chart, false, 0)
	}
	charts, otherGenerators := k.inflations(s.files)
	for _, chart := range charts {
		request, err := s.chartRequest(k, chart, namespace)
		if errors.Is(err, errNotFetched) {
			continue
		}
		if err != nil {
			return err
		}
		if err := s.addChart(k, request, chart.SkipHooks, k.lineOfText(chart.entry)); err != nil {
			return err
		}
	}
	k.HelmCharts = nil
	k.HelmGlobals = nil
	k.Generators = otherGenerators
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
		text, err := s.stampTemplate(template, skipHooks, Step{Kind: Template, Chart: len(s.charts), Template: i})
		if err != nil {
			return err
		}
		k.Resources = append(k.Resources, s.stageFile(k, text, line))
	}
	request.SkipTemplates = output.Dropped
	s.charts = append(s.charts, Chart{Request: request, Output: output})
	return nil
}

// stampTemplate writes out those objects of a template's output that would be applied.
func (s *stage) stampTemplate(template helm.Template, skipHooks bool, step Step) ([]byte, error) {
	at := position{path: template.Place.Path}
	documents, err := tree.Parse([]byte(template.Text))
	if err != nil {
		return nil, at.problem("this template's output is not YAML: at its line %d, %v", tree.Line(err), err)
	}
	for i, document := range documents {
		isSkippedHook := skipHooks && helm.IsHook(document)
		if isSkippedHook || !helm.IsApplied(document) {
			documents[i] = nil // The other documents keep their numbers.
		}
	}
	text, nameless := s.stampObjects(documents, step)
	if nameless != nil {
		return nil, at.problem("this template renders an object without the kind or metadata.name that Kustomize needs")
	}
	return text, nil
}

func (s *stage) chartRequest(k *kustomization, chart inflation, namespace string) (helm.Request, error) {
	path, err := s.findChart(k, chart)
	if err != nil {
		return helm.Request{}, err
	}
	values, err := s.chartValues(k, chart, path)
	if err != nil {
		return helm.Request{}, err
	}
	request := s.request.Helm
	request.Chart = path
	request.Values = append(values, request.Values...)
	request.ReleaseName = cmp.Or(chart.ReleaseName, request.ReleaseName)
	request.Namespace = cmp.Or(chart.Namespace, namespace, request.Namespace)
	request.APIVersions = slices.Concat(request.APIVersions, chart.ApiVersions)
	if version, stated := kube.Minor(chart.KubeVersion); stated {
		request.KubeVersion = version
		request.VersionAssumed = false
	}
	return request, nil
}

// findChart gives the path of a chart under chartHome, or else of the one from its repo.
func (s *stage) findChart(k *kustomization, chart inflation) (string, error) {
	path := s.files.Join(k.dir, chart.path())
	if helm.IsChart(s.files, path) && !s.request.Helm.Remotes.Escapes(k.dir, path) {
		return path, nil
	}
	at := k.at(chart.entry)
	if chart.Repo == "" {
		return "", at.problem("chart %s is not in %s, and names no repo", chart.Name, s.files.Show(path)).
			Fix("add its repo, or correct chartHome")
	}
	return s.findRemote(remote.ChartIn(chart.Repo, chart.Name, chart.Version), at)
}

// chartValues gives the layers of a chart's values, in ascending precedence.
func (s *stage) chartValues(k *kustomization, chart inflation, chartPath string) ([]helm.Values, error) {
	base, err := s.baseValues(k, chart, chartPath)
	if err != nil {
		return nil, err
	}
	additional, err := s.readValues(k, chart.AdditionalValuesFiles...)
	if err != nil {
		return nil, err
	}
	if len(chart.ValuesInline) == 0 {
		return slices.Concat(base, additional), nil
	}
	inline := chart.inlineValues
	inline.YAML, err = jsonyaml.Marshal(chart.ValuesInline)
	if err != nil {
		return nil, err
	}
	// With "merge", valuesInline only fills in what the base leaves open.
	if chart.ValuesMerge == "merge" {
		return slices.Concat([]helm.Values{inline}, base, additional), nil
	}
	return slices.Concat(base, []helm.Values{inline}, additional), nil
}

// baseValues gives the layer, if any, with which valuesMerge combines valuesInline.
func (s *stage) baseValues(k *kustomization, chart inflation, chartPath string) ([]helm.Values, error) {
	hasInline := len(chart.ValuesInline) > 0
	switch {
	case hasInline && chart.ValuesMerge == "replace":
		return nil, nil
	case chart.ValuesFile != "":
		return s.readValues(k, chart.ValuesFile)
	case hasInline && chart.ValuesMerge == "merge":
		defaults := helm.ReadFile(s.files, chartPath, helm.ValuesFile)
		return []helm.Values{{Path: filepath.Join(chartPath, helm.ValuesFile), YAML: defaults}}, nil
	}
	return nil, nil
}

func (s *stage) readValues(k *kustomization, references ...string) ([]helm.Values, error) {
	var layers []helm.Values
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
	return layers, nil
}
