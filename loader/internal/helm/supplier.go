package helm

import (
	"slices"

	"helm.sh/helm/v3/pkg/chart"

	"github.com/schedlint/schedlint/internal/source"
)

// FromChart is the Layer of a value that a chart's own values.yaml gives.
const FromChart = -1

// Supplier is the layer of values that has the last word on a key.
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

// supplier finds who gave the merged value at key: the request's layers from
// the last, then each chart's values.yaml from the outermost.
func (r *Release) supplier(key source.Field) (Supplier, bool) {
	owners := r.owners(key)
	for _, spelling := range spellings(key, len(owners)-1) {
		for i, layer := range slices.Backward(r.request.Values) {
			values := map[string]any{}
			if layer.mergeInto(values) != nil || !r.supplies(values, spelling, key) {
				continue
			}
			found := Supplier{Layer: i, Place: Place{Path: layer.Path}, Key: spelling}
			if layer.Field == nil {
				found.text = layer.YAML
			}
			return found, true
		}
		for depth, owner := range owners {
			file := rawFile(owner, ValuesFile)
			if file == nil || len(spelling) < depth || !slices.Equal(spelling[:depth], key[:depth]) {
				continue
			}
			if own := spelling[depth:]; r.supplies(r.defaults(file), own, key) {
				return Supplier{Layer: FromChart, Place: r.places[file], Key: own, text: file.Data}, true
			}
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
	if r.parsed[file] == nil {
		r.parsed[file], _ = parseValues(file.Data)
	}
	return r.parsed[file]
}

// supplies reports whether a layer holds, under own, the merged value at key.
func (r *Release) supplies(layer map[string]any, own, key source.Field) bool {
	given, found := valueAt(layer, own)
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

// owners lists the chart, and the subcharts that the key leads through.
func (r *Release) owners(key source.Field) []*chart.Chart {
	owners := []*chart.Chart{r.chart}
	for _, step := range key {
		subcharts := owners[len(owners)-1].Dependencies()
		i := slices.IndexFunc(subcharts, func(c *chart.Chart) bool { return c.Name() == step })
		if i < 0 {
			break
		}
		owners = append(owners, subcharts[i])
	}
	return owners
}

// spellings lists the keys that can set key, the strongest first: a parent's
// global beats that of the subchart which lies depth charts down.
func spellings(key source.Field, depth int) []source.Field {
	var keys []source.Field
	if depth < len(key) && key[depth] == "global" {
		for above := range depth {
			keys = append(keys, key[:above].Key(key[depth:]...))
		}
	}
	return append(keys, key)
}
