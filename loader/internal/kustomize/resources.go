package kustomize

import (
	"cmp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/yaml"
	jsonyaml "sigs.k8s.io/yaml"

	"github.com/schedlint/schedlint/internal/kube"
	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/loader/internal/helm"
	"github.com/schedlint/schedlint/loader/internal/problem"
	"github.com/schedlint/schedlint/loader/internal/tree"
)

func (s *stage) addResources(k *kustomization, namespace string) error {
	for i, reference := range k.Resources {
		path, err := k.resolve(s.files, reference)
		switch {
		case err != nil:
		case s.files.IsDir(path):
			k.Resources[i], err = s.addFolder(k, reference, path, namespace)
		default:
			k.Resources[i], err = s.addFile(k, reference, path)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *stage) addFile(k *kustomization, reference, path string) (string, error) {
	documents, err := s.parseFile(path)
	if err != nil {
		return "", err
	}
	text, nameless := s.stampObjects(documents, Step{Kind: Resource, Path: path})
	if nameless != nil {
		return "", problem.At(path, nameless.Line, "Kustomize needs a kind and a metadata.name in each document of a resource").
			Fix("add them, or take the file out of %s", s.files.Show(k.path))
	}
	return s.put(k, text, k.lineOfText(reference)), nil
}

func (s *stage) parseFile(path string) ([]*yaml.Node, error) {
	data, err := s.files.Read(path)
	if err != nil {
		return nil, problem.At(path, 0, "cannot read this file: %v", err)
	}
	documents, duplicates, err := tree.ParseChecked(data)
	if err != nil {
		return nil, problem.Syntax(path, err)
	}
	if duplicates {
		s.withDuplicateKeys = append(s.withDuplicateKeys, path)
	}
	return documents, nil
}

// stampObjects writes out the objects of some documents, each with a step of
// its own. It stops at one that Kustomize could not identify.
func (s *stage) stampObjects(documents []*yaml.Node, step Step) (text []byte, nameless *yaml.Node) {
	for step.Document = range documents {
		for field, object := range tree.Objects(documents[step.Document]) {
			if source.GetString(object, "kind") == "" || source.GetString(object, "metadata", "name") == "" {
				return nil, object
			}
			step.Field = field
			text = appendDocument(text, stamped(object, s.record(step)))
		}
	}
	return text, nil
}

func appendDocument(text []byte, document *yaml.Node) []byte {
	return append(append(text, "---\n"...), tree.Emit(document)...)
}

// stamped returns a copy of a mapping with one more key.
func stamped(mapping *yaml.Node, stamp string) *yaml.Node {
	content := slices.Concat(mapping.Content, []*yaml.Node{yaml.NewStringRNode(stamp).YNode(), yaml.NewStringRNode("x").YNode()})
	return &yaml.Node{Kind: yaml.MappingNode, Content: content}
}

// addCharts renders a kustomization's charts, and makes resources of them.
func (s *stage) addCharts(k *kustomization, namespace string) error {
	if s.request.Chart != nil && len(s.open) == 1 {
		return s.addChart(k, *s.request.Chart, false, 0)
	}
	for i, chart := range k.HelmCharts {
		request, err := s.chartRequest(k, chart, source.Field{"helmCharts"}.Index(i))
		if err != nil {
			return err
		}
		request.Namespace = cmp.Or(chart.Namespace, namespace, request.Namespace)
		if err := s.addChart(k, request, chart.SkipHooks, k.lineOfText(chart.Name)); err != nil {
			return err
		}
	}
	k.HelmCharts, k.HelmGlobals = nil, nil
	return nil
}

func (s *stage) addChart(k *kustomization, request helm.Request, skipHooks bool, line int) error {
	output, err := s.renderChart(request)
	if err != nil {
		return err
	}
	for i, template := range output.Templates {
		documents, err := tree.Parse([]byte(template.Text))
		if err != nil {
			return problem.At(template.Place.Path, 0, "this template's output is not YAML: at its line %d, %v", tree.Line(err), err)
		}
		for j, document := range documents {
			if !helm.IsApplied(document) || skipHooks && helm.IsHook(document) {
				documents[j] = nil
			}
		}
		text, nameless := s.stampObjects(documents, Step{Kind: Template, Chart: len(s.charts), Template: i})
		if nameless != nil {
			return problem.At(template.Place.Path, 0, "this template renders an object without the kind or metadata.name that Kustomize needs")
		}
		k.Resources = append(k.Resources, s.put(k, text, line))
	}
	s.charts = append(s.charts, Chart{request, output})
	return nil
}

func (s *stage) chartRequest(k *kustomization, chart types.HelmChart, field source.Field) (helm.Request, error) {
	request := s.request.Helm
	request.Chart = s.files.Join(k.dir, k.chartPath(chart))
	if !helm.IsChart(s.files, request.Chart) {
		failure := k.offline(s.files, chart.Name, "chart %s is not in %s, and schedlint never downloads one", chart.Name, s.files.Show(request.Chart))
		failure.Remedy = strings.Replace(failure.Remedy, "build", "build --enable-helm", 1)
		return request, failure
	}
	request.ReleaseName = cmp.Or(chart.ReleaseName, request.ReleaseName)
	request.APIVersions = slices.Concat(request.APIVersions, chart.ApiVersions)
	if version, err := kube.ParseVersion(chart.KubeVersion); err == nil && chart.KubeVersion != "" {
		request.KubeVersion = version
	}
	values, err := s.chartValues(k, chart, field)
	request.Values = append(values, request.Values...)
	return request, err
}

func (s *stage) chartValues(k *kustomization, chart types.HelmChart, field source.Field) ([]helm.Values, error) {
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
		references = slices.Insert(slices.Clone(references), 0, k.chartPath(chart)+"/values.yaml")
	}
	for _, reference := range references {
		path, err := k.resolve(s.files, reference)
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
	inline, err := jsonyaml.Marshal(chart.ValuesInline)
	return slices.Insert(layers, inlineAt, helm.Values{Path: k.path, Field: field.Key("valuesInline"), YAML: inline}), err
}
