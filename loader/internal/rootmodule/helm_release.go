package rootmodule

import (
	"cmp"
	"path"
	"strings"

	"github.com/schedlint/schedlint/internal/terraform"
	"github.com/schedlint/schedlint/loader/internal/helm"
	"github.com/schedlint/schedlint/loader/internal/plan"
	"github.com/schedlint/schedlint/loader/internal/tree"
)

func (m *module) readHelmRelease(r *plan.Release, resource terraform.Value) bool {
	r.Name = m.textOf(resource.Get("name"))
	r.Namespace = cmp.Or(m.textOf(resource.Get("namespace")), "default")
	r.NoHooks = resource.Get("disable_webhooks").IsTrue()
	if resource.Get("postrender").IsSet() {
		r.Doubt = "what its postrender does"
	}
	if err := m.addValues(r, resource.Get("values")); err != nil {
		r.Fail(err)
		return true
	}
	for _, name := range []string{"set", "set_list", "set_sensitive", "set_wo"} {
		m.addSets(r, name, resource.Get(name))
	}
	m.setChart(r, resource)
	return true
}

func (m *module) addValues(r *plan.Release, list terraform.Value) error {
	if list.IsUnknown() {
		r.Values = append(r.Values, plan.Unread(describe(list), ""))
	}
	for _, item := range list.Items() {
		if !item.IsSet() {
			continue
		}
		draft := item.TextDraft(m.mark)
		documents, err := m.parse(draft)
		if what := m.unknowns.In(draft.Text); err != nil && what != "" {
			r.Values = append(r.Values, plan.Unread(what, ""))
		} else if err != nil {
			return err
		}
		for _, document := range documents {
			layers, err := m.LayersOf(document.Root, m.unknowns)
			if err != nil {
				return err
			}
			r.Values = append(r.Values, layers...)
		}
	}
	return nil
}

// addSets reads blocks or, as version 3 of the provider has them, a list of objects.
func (m *module) addSets(r *plan.Release, kind string, list terraform.Value) {
	if list.IsUnknown() {
		r.Values = append(r.Values, plan.Unread(describe(list), ""))
	}
	for _, entry := range list.Items() {
		value := entry.Get("value")
		if entry.IsUnknown() {
			r.Values = append(r.Values, plan.Unread(describe(entry), ""))
			continue
		}
		if !value.IsSet() {
			continue
		}
		text := m.textOfSet(kind, value)
		set := helm.Values{
			Set:      m.textOf(entry.Get("name")) + "=" + text,
			AsString: entry.Get("type").String() == "string",
			Literal:  entry.Get("type").String() == "literal",
		}
		written := tree.Text(text)
		written.Line = m.LineFor(m.placeOf(value.Location()))
		r.Values = append(r.Values, m.SetLayers(set, written, m.unknowns)...)
	}
}

func (m *module) textOfSet(kind string, value terraform.Value) string {
	switch {
	case kind == "set_sensitive" || kind == "set_wo":
		return m.unknowns.Mark("its sensitive values")
	case kind != "set_list" || value.IsUnknown():
		return m.textOf(value)
	}
	var items []string
	for _, item := range value.Items() {
		items = append(items, m.textOf(item))
	}
	return "{" + strings.Join(items, ",") + "}"
}

func (m *module) setChart(r *plan.Release, resource terraform.Value) {
	chart := m.textOf(resource.Get("chart"))
	repository := m.textOf(resource.Get("repository"))
	version := m.textOf(resource.Get("version"))
	local := m.Files.Join(m.Files.Join(m.dir, repository), chart)
	isPath := strings.HasPrefix(cmp.Or(repository, chart), ".")
	switch what := m.unknowns.In(chart + repository + version); {
	case what != "":
		r.GiveUp(lackingVariables, "without %s, its chart is not known", what)
	case chart == "":
		r.Fail(r.At.Problem("%s has no chart", r.Title).Fix("name one"))
	case plan.IsAddress(chart):
		m.SetChart(r, chart, version)
	case plan.IsAddress(repository):
		m.SetChartIn(r, repository, chart, version)
	case isPath || m.Files.Exists(local):
		m.SetLocalChart(r, local)
	default:
		r.Chart = plan.Chart{Sought: path.Base(chart), Version: version}
	}
}
