package helm

import (
	"slices"

	"helm.sh/helm/v3/pkg/chart"

	"github.com/schedlint/schedlint/internal/source"
)

// FromChart is the Layer of a value that a chart's own values.yaml gives.
const FromChart = -1

// Supplier is the layer of values whose value for a key takes precedence.
type Supplier struct {
	// Layer is an index into Request.Values, or FromChart.
	Layer int
	// Place is empty for a --set.
	Place Place
	// Key is the path within the layer.
	Key source.Field
	// text is the file at Place, if the layer is all of it.
	text []byte
}

// supplier finds the layer that gave the merged value at key.
func (r *Release) supplier(key source.Field) (Supplier, bool) {
	charts := r.chartsAlong(key)
	for _, written := range keysThatSet(key, len(charts)-1) {
		if supplier, found := r.supplierInRequest(written, key); found {
			return supplier, true
		}
		if supplier, found := r.supplierInDefaults(charts, written, key); found {
			return supplier, true
		}
	}
	return Supplier{}, false
}

// supplierInRequest searches the request's layers, from the last.
func (r *Release) supplierInRequest(written, key source.Field) (Supplier, bool) {
	for i, layer := range slices.Backward(r.request.Values) {
		if !r.supplies(r.layer(i), written, key) {
			continue
		}
		supplier := Supplier{Layer: i, Place: Place{Path: layer.Path}, Key: written}
		if layer.IsWholeFile() {
			supplier.text = layer.YAML
		}
		return supplier, true
	}
	return Supplier{}, false
}

// layer parses one of the request's layers by itself.
func (r *Release) layer(index int) map[string]any {
	if r.parsedLayers[index] == nil {
		r.parsedLayers[index] = map[string]any{}
		_ = r.request.Values[index].mergeInto(r.parsedLayers[index]) // Prepare has merged it without an error.
	}
	return r.parsedLayers[index]
}

// supplierInDefaults searches each chart's values.yaml, from the outermost.
func (r *Release) supplierInDefaults(charts []*chart.Chart, written, key source.Field) (Supplier, bool) {
	for depth, owner := range charts {
		file := rawFile(owner, ValuesFile)
		subchartNames := key[:depth]
		if file == nil || !written.Within(subchartNames) {
			continue
		}
		inFile := written[depth:]
		if r.supplies(r.defaults(file), inFile, key) {
			return Supplier{Layer: FromChart, Place: r.places[file], Key: inFile, text: file.Data}, true
		}
	}
	return Supplier{}, false
}

// defaults parses a values.yaml. Chart.Values will not do, as Helm merges
// subcharts' and imported values into it.
func (r *Release) defaults(file *chart.File) map[string]any {
	if r.request.NoDefaults && file == rawFile(r.chart, ValuesFile) {
		return nil
	}
	if r.parsedDefaults[file] == nil {
		r.parsedDefaults[file], _ = parseValues(file.Data)
	}
	return r.parsedDefaults[file]
}

// supplies reports whether the value that a layer has at written is the merged value at key.
func (r *Release) supplies(layer map[string]any, written, key source.Field) bool {
	given, found := valueAt(layer, written)
	if !found || layer == nil {
		return false
	}
	merged, _ := valueAt(r.values(), key)
	if _, isMap := merged.(map[string]any); isMap {
		_, givesMap := given.(map[string]any)
		return givesMap
	}
	return scalarText(given) == scalarText(merged)
}

// chartsAlong lists the chart, and the subcharts that the key leads through.
func (r *Release) chartsAlong(key source.Field) []*chart.Chart {
	charts := []*chart.Chart{r.chart}
	for _, step := range key {
		subcharts := charts[len(charts)-1].Dependencies()
		i := slices.IndexFunc(subcharts, func(c *chart.Chart) bool { return c.Name() == step })
		if i < 0 {
			break
		}
		charts = append(charts, subcharts[i])
	}
	return charts
}

// keysThatSet lists the keys that can set key, whose first depth steps name subcharts.
// The strongest comes first: global.image beats db.global.image.
func keysThatSet(key source.Field, depth int) []source.Field {
	var keys []source.Field
	if depth < len(key) && key[depth] == "global" {
		for above := range depth {
			keys = append(keys, key[:above].Key(key[depth:]...))
		}
	}
	return append(keys, key)
}
