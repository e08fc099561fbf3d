package helmfile

import (
	"cmp"
	"maps"
	"path"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/schedlint/schedlint/internal/kube"
	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/loader/internal/plan"
	"github.com/schedlint/schedlint/loader/internal/tree"
)

// release is one entry of releases, while it is worked out.
type release struct {
	*evaluation
	state *state
	// spec is the entry with all that it inherits.
	spec *yaml.Node
	// data is what its templates see.
	data templateData
	// stateValues are those of data, with their lines.
	stateValues *yaml.Node
	result      plan.Release
}

func (e *evaluation) ownReleases(s *state) (releases []located) {
	data := s.environment.data()
	stateValues := s.environment.merged()
	for _, entry := range source.Elements(s.get("releases")) {
		r := &release{evaluation: e, state: s, spec: entry, data: data, stateValues: stateValues}
		r.result = plan.Release{At: e.PlaceOf(entry), Doubt: s.notes.Doubt, Lacking: lackingInput}
		r.result.Title = strings.TrimSpace("release " + source.Clip(source.GetString(entry, "name")))
		isInstalled, err := r.settle()
		found := located{Release: r.result, context: s.contextOf(r.spec)}
		if err == nil && isInstalled && slices.ContainsFunc(releases, found.isSameAs) {
			err = found.At.Problem("%s is declared twice for one namespace", found.Title).Fix("rename one of them")
		}
		if err != nil {
			e.fail(&found.Release, err)
		}
		if err != nil || isInstalled {
			releases = append(releases, found)
		}
	}
	return releases
}

func (l located) isSameAs(other located) bool {
	isCertain := l.Doubt == "" && other.Doubt == "" && plan.FirstMark(l.Name+l.Namespace+l.context) == ""
	return isCertain && l.context == other.context && l.Namespace == other.Namespace && l.Name == other.Name
}

// contextOf gives the kubeContext of a release, which may be nil.
func (s *state) contextOf(release *yaml.Node) string {
	return cmp.Or(
		source.GetString(s.root, "kubeContext"),
		source.GetString(release, "kubeContext"),
		s.environment.context,
		source.GetString(s.root, "helmDefaults", "kubeContext"),
	)
}

// settle fills in the result, unless the release is not installed.
func (r *release) settle() (isInstalled bool, err error) {
	spec, err := r.withInherited(r.withDefaultInherit(), nil)
	if err != nil {
		return false, err
	}
	r.spec = spec
	if err := r.renderIdentity(); err != nil {
		return false, err
	}
	identity := r.data.Release
	r.result.Name = identity.Name
	r.result.Namespace = identity.Namespace
	r.result.Title = "release " + source.Clip(r.unknowns.Explain(identity.Name))
	isInstalled, err = r.isInstalled()
	if !isInstalled && err == nil {
		return false, nil
	}
	r.addSettings()
	// The chart is named even after a failure, so that it can be fetched, and is not checked with its defaults.
	return true, cmp.Or(err, r.setChart(), r.addValues(), r.addPatches())
}

// withDefaultInherit puts the templates of defaultInherit before the release's own.
func (r *release) withDefaultInherit() *yaml.Node {
	defaults := r.state.get("defaultInherit")
	names := textsOf(defaults)
	if name := source.GetString(defaults); name != "" {
		names = []string{name}
	}
	own := inheritEntries(r.spec)
	entries := tree.List()
	for _, name := range names {
		isNamed := func(entry *yaml.Node) bool { return source.GetString(entry, "template") == name }
		if !slices.ContainsFunc(own, isNamed) {
			entries.Content = append(entries.Content, tree.Mapping("template", name))
		}
	}
	entries.Content = append(entries.Content, own...)
	return mergeValues(r.spec, tree.Under(entries, "inherit"))
}

// inheritEntries also takes the older form, which is one entry without a list.
func inheritEntries(spec *yaml.Node) []*yaml.Node {
	inherit := source.Get(spec, "inherit")
	if source.TypeOf(inherit) == source.Mapping {
		return []*yaml.Node{inherit}
	}
	return source.Elements(inherit)
}

// withInherited lays a release or a template over those that it inherits, which through names on the way to it.
func (r *release) withInherited(spec *yaml.Node, through []string) (merged *yaml.Node, err error) {
	for _, entry := range inheritEntries(spec) {
		name := source.GetString(entry, "template")
		template := r.state.get("templates", name)
		at := cmp.Or(r.PlaceOf(entry), r.result.At)
		if template == nil {
			return nil, at.Problem("there is no template %s to inherit", source.Quote(name)).Fix("correct the name")
		}
		if slices.Contains(through, name) {
			return nil, at.Problem("the template %s inherits from itself", source.Quote(name)).Fix("end the cycle")
		}
		inherited, err := r.withInherited(template, append(slices.Clip(through), name))
		if err != nil {
			return nil, err
		}
		merged = mergeKeys(merged, without(inherited, textsOf(source.Get(entry, "except"))...), appending)
	}
	return mergeKeys(merged, without(spec, "inherit"), appending), nil
}

// renderIdentity renders the fields that templates see as .Release. They may refer to each other.
func (r *release) renderIdentity() error {
	const maxRounds = 6
	asWritten := func(node *yaml.Node) (string, error) { return source.GetString(node), nil }
	r.data.Namespace = source.GetString(r.state.root, "namespace")
	r.data.KubeContext = source.GetString(r.state.root, "kubeContext")
	r.data.Chart = source.GetString(r.state.root, "chart")
	r.data.Release, _ = r.identity(asWritten) // Reading cannot fail.
	for range maxRounds {
		next, err := r.identity(r.renderText)
		if err != nil || reflect.DeepEqual(next, r.data.Release) {
			return err
		}
		r.data.Release = next
	}
	return r.result.At.Problem("the fields of %s refer to each other in a cycle", r.result.Title).Fix("end the cycle")
}

func (r *release) identity(read func(*yaml.Node) (string, error)) (*releaseData, error) {
	var failure error
	text := func(node *yaml.Node) string {
		value, err := read(node)
		failure = cmp.Or(failure, err)
		return strings.TrimSpace(value)
	}
	identity := &releaseData{
		Name:         text(r.get("name")),
		Namespace:    cmp.Or(r.data.Namespace, text(r.get("namespace"))),
		Chart:        cmp.Or(r.data.Chart, text(r.get("chart")), text(r.get("directory"))),
		ChartVersion: text(r.get("version")),
		KubeContext:  r.state.contextOf(r.spec),
		Labels:       map[string]string{},
	}
	for key, value := range source.Pairs(mergeValues(r.get("labels"), r.state.get("commonLabels"))) {
		identity.Labels[key.Value] = text(value)
	}
	return identity, failure
}

func (r *release) get(steps ...string) *yaml.Node { return source.Get(r.spec, steps...) }

// renderText runs a scalar, which may be nil, as a template of the release.
func (r *release) renderText(node *yaml.Node) (string, error) {
	text := source.GetString(node)
	if !strings.Contains(text, "{{") {
		return text, nil
	}
	t := r.state.template(text, r.PlaceOf(node))
	t.isOneField = true
	output, err := r.render(t, r.data)
	r.result.Doubt = cmp.Or(r.result.Doubt, output.branchedOn)
	return output.Text, err
}

func (r *release) isInstalled() (bool, error) {
	identity := r.data.Release
	labels := maps.Clone(identity.Labels)
	labels["name"] = identity.Name
	labels["namespace"] = identity.Namespace
	labels["chart"] = path.Base(identity.Chart)
	if !selects(r.state.selectors, labels) {
		return false, nil
	}
	if holds, err := r.conditionHolds(); !holds || err != nil {
		return false, err
	}
	node := cmp.Or(r.get("installedTemplate"), r.get("installed"))
	text, err := r.renderText(node)
	text = strings.TrimSpace(text)
	if text == "" || err != nil {
		return true, err
	}
	if what := r.unknowns.In(text); what != "" {
		r.result.Doubt = what
		return true, nil
	}
	value := &yaml.Node{Kind: yaml.ScalarNode, Value: text}
	if source.TypeOf(value) != source.Bool {
		return false, r.PlaceOf(node).Problem("installed must be true or false").Fix("correct it")
	}
	// Values that are not known may be what turns it on.
	lacks := r.state.environment.lacks
	if isFalse(value) && lacks != "" && r.readsAbsentValue(node) {
		return false, lacking(lacks, r.PlaceOf(node).Problem("it is not known whether it is installed"))
	}
	return isTrue(value), nil
}

// conditionHolds reads a condition such as monitoring.enabled, which names a state value.
func (r *release) conditionHolds() (bool, error) {
	node := cmp.Or(r.get("conditionTemplate"), r.get("condition"))
	condition, err := r.renderText(node)
	condition = strings.TrimSpace(condition)
	if literal, isNoLiteral := strconv.ParseBool(cmp.Or(condition, "true")); isNoLiteral == nil || err != nil {
		return literal, err
	}
	field := source.Dotted(condition)
	if field.Last() != "enabled" {
		return false, r.PlaceOf(node).Problem("a condition must end in .enabled").Fix("write it as NAME.enabled")
	}
	_, value, depth := tree.Find(r.stateValues, field)
	lacks := r.state.environment.lacks
	switch {
	case value != nil && r.unknowns.In(value.Value) != "":
		r.result.Doubt = r.unknowns.In(value.Value)
		return true, nil
	case depth == len(field):
		return decode(value) == true, nil
	case depth == len(field)-1 && lacks == "":
		return false, nil
	}
	failure := r.PlaceOf(node).Problem("the state values have no %s", source.Clip(field[:depth+1].String()))
	return false, lacking(lacks, failure.Fix("set it in the environment, or correct the condition"))
}

// addSettings takes those of the release, or else those of the file.
func (r *release) addSettings() {
	setting := func(key string) *yaml.Node {
		return cmp.Or(r.get(key), r.state.get(key), r.state.get("helmDefaults", key))
	}
	r.result.APIVersions = textsOf(setting("apiVersions"))
	r.result.KubeVersion, _ = kube.Minor(source.GetString(setting("kubeVersion")))
	if !strings.Contains(path.Base(source.GetString(setting("helmBinary"))), "3") {
		r.result.HelmMajor = 4
	}
	r.result.SkipSchema = isTrue(setting("skipSchemaValidation"))
	if source.GetString(setting("postRenderer")) != "" {
		r.result.Doubt = "what its postRenderer does"
	}
}
