package trace

import (
	"path/filepath"
	"slices"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/internal/source/origin"
	"github.com/schedlint/schedlint/loader/internal/helm"
	"github.com/schedlint/schedlint/loader/internal/render"
	"github.com/schedlint/schedlint/loader/internal/tree"
)

// Chart is a rendered chart, which can be asked about its output.
type Chart struct {
	Files   *Files
	Runner  render.Runner
	Request helm.Request
	// Holders has, for each layer of values that is part of an object such as
	// a HelmRelease, that object. The key is the layer's index in the request.
	Holders map[int]Document
	Loans   RemoteSources
}

func (c *Chart) probe(question helm.Question) helm.Answer {
	return c.Runner.Run(render.Job{Files: c.Files.FS, Chart: &c.Request, Probe: &question}).Answer
}

func (c *Chart) templateLines(output helm.Template) []helm.Line {
	return c.Runner.Run(render.Job{Files: c.Files.FS, Chart: &c.Request, Lines: &output}).Lines
}

func (c *Chart) isRemoteDefault(supplier helm.Supplier) bool {
	return supplier.Layer == helm.FromChart && c.Loans.contain(c.Files.Show(supplier.Place.Path))
}

// whereToOverride points at where the user's values would replace a remote chart's
// default: the last of the layers that have most of the key, or else the template.
func (c *Chart) whereToOverride(key source.Field, inTemplate Trace) Trace {
	trace := inTemplate
	deepest := 0
	for _, layer := range c.yamlLayers() {
		_, _, depth := tree.Find(layer.Root(), key)
		if depth < deepest || layer.Root() == nil {
			continue
		}
		if inLayer := layer.Trace(key); !c.Loans.contain(inLayer.Location.Path) {
			trace = inLayer
			deepest = depth
		}
	}
	advice := "the value is the remote chart's default; set " + key.String() + " in your values"
	trace.Site = origin.Site{Path: trace.Location.Path, Manual: advice}
	trace.Related = []finding.Related{{Message: advice}}
	return trace
}

// yamlLayers gives the documents of the chart's values.yaml, and of every layer but those of --set.
func (c *Chart) yamlLayers() []Document {
	layers := c.documentsOf(helm.FromChart, helm.Place{Path: filepath.Join(c.Request.Chart, helm.ValuesFile)})
	for i, values := range c.Request.Values {
		if values.Set == "" {
			layers = append(layers, c.documentsOf(i, helm.Place{Path: values.Path})...)
		}
	}
	return layers
}

// supplyingDocument gives the document that holds a value, or nil if it is in no file.
func (c *Chart) supplyingDocument(supplier helm.Supplier) Document {
	for _, document := range slices.Backward(c.documentsOf(supplier.Layer, supplier.Place)) {
		_, isOpaque := document.(opaque)
		_, isSet := document.(setValue)
		if isOpaque || isSet || source.Get(document.Root(), supplier.Key...) != nil {
			return document
		}
	}
	return nil
}

// documentsOf gives those of a layer of values, by its index in the request or helm.FromChart.
func (c *Chart) documentsOf(layer int, place helm.Place) []Document {
	var values helm.Values
	if layer != helm.FromChart {
		values = c.Request.Values[layer]
	}
	holder := c.Holders[layer]
	if holder == nil && values.Field != nil {
		holder = c.Files.Document(place.Path, 0)
	}
	switch {
	case holder == nil:
		return c.documentsAt(place)
	case values.Set != "" && values.Generated:
		return []Document{setValue{holder}}
	case values.Set != "":
		return []Document{opaque{Part(holder, values.Field)}}
	case values.InString:
		return c.Files.embeddedIn(holder, values.Field, values.YAML)
	}
	return []Document{Part(holder, values.Field)}
}

// documentsAt gives none for a --set, or for a file in an archive.
func (c *Chart) documentsAt(place helm.Place) []Document {
	if place.Path == "" || place.Member != "" {
		return nil
	}
	var documents []Document
	for _, document := range c.Files.open(place.Path).documents {
		documents = append(documents, document)
	}
	return documents
}
