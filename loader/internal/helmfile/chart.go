package helmfile

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/loader/internal/plan"
	"github.com/schedlint/schedlint/loader/internal/problem"
	"github.com/schedlint/schedlint/loader/internal/remote"
)

// setChart finds the release's chart, which is a path, an address or REPOSITORY/CHART.
func (r *release) setChart() error {
	chart := r.data.Release.Chart
	version := r.data.Release.ChartVersion
	local := r.Files.Join(r.state.dir, chart)
	switch what := r.unknowns.In(chart + version); {
	case chart == "":
		return r.result.At.Problem("%s has no chart", r.result.Title).Fix("name one")
	case what != "":
		return lacking(what, r.result.At.Problem("its chart is not known"))
	case len(source.Elements(r.get("dependencies"))) > 0:
		r.result.GiveUp(addedDependencies, "helmfile adds dependencies to its chart")
	case plan.IsAddress(chart):
		r.SetChart(&r.result, chart, version)
	case r.Files.Exists(local) || isPath(chart) && r.repository(chart) == nil:
		return r.setLocalChart(local)
	default:
		return r.setChartOfRepository(chart, version)
	}
	return nil
}

var addedDependencies = plan.PipeIn("helmfile adds dependencies to their charts", "helmfile template")

// isPath reports whether a name is a path even though nothing is there.
func isPath(chart string) bool {
	steps := strings.Count(chart, "/") + 1
	return strings.HasPrefix(chart, ".") || filepath.IsAbs(chart) || steps != 2 && steps != 3
}

func (r *release) setLocalChart(local string) error {
	if what := r.unknownFile(r.state.dir, local); what != "" {
		return lacking(what, r.result.At.Problem("it has no chart"))
	}
	hooks := slices.Concat(source.Elements(r.get("hooks")), source.Elements(r.state.get("hooks")))
	prepares := func(hook *yaml.Node) bool { return slices.Contains(textsOf(source.Get(hook, "events")), "prepare") }
	namesChart := func(hook *yaml.Node) bool {
		arguments := strings.Join(textsOf(source.Get(hook, "args")), " ")
		return prepares(hook) &&
			(strings.Contains(arguments, ".Chart") || strings.Contains(arguments, filepath.Base(local)))
	}
	if !r.Files.Exists(local) && slices.ContainsFunc(hooks, namesChart) {
		return lacking("what its hooks prepare", r.result.At.Problem("it has no chart"))
	}
	r.SetLocalChart(&r.result, local)
	return nil
}

// repository gives the declaration of the one that a chart's name starts with, or nil.
func (r *release) repository(chart string) (declared *yaml.Node) {
	name, _, _ := strings.Cut(chart, "/")
	for _, repository := range source.Elements(r.state.get("repositories")) {
		if source.GetString(repository, "name") == name {
			declared = repository
		}
	}
	return declared
}

func (r *release) setChartOfRepository(chart, version string) error {
	repository := r.repository(chart)
	_, name, _ := strings.Cut(chart, "/")
	address := source.GetString(repository, "url")
	if address == "" {
		r.result.Chart = plan.Chart{Sought: path.Base(name), Version: version}
		return nil
	}
	if what := r.unknowns.In(address); what != "" {
		return lacking(what, r.PlaceOf(repository).Problem("the address of its repository is not known"))
	}
	if isTrue(source.Get(repository, "oci")) {
		address = "oci://" + strings.TrimPrefix(address, "oci://")
	}
	version, err := r.lockedVersion(name, version)
	if err != nil {
		return err
	}
	isInsecure := isTrue(source.Get(repository, "plainHttp")) || isTrue(r.get("plainHttp"))
	store := r.Store
	store.Insecure = isInsecure
	store.SetChartIn(&r.result, address, name, version)
	return nil
}

// lockedVersion gives the version that the helmfile's lock pins, or the wanted one if there is no lock.
func (r *release) lockedVersion(chart, wanted string) (string, error) {
	lock := r.state.lockPath()
	lock = r.Files.Join(r.state.dir, lock)
	r.read[lock] = true
	data, err := r.Files.Read(lock)
	if err != nil {
		return wanted, nil //nolint:nilerr // A helmfile needs no lock.
	}
	parsed, syntax := source.ParseOne(lock, data)
	if syntax != nil {
		return "", problem.At(lock, syntax.Location.Line, "%s", syntax.Message).Fix("run helmfile deps")
	}
	for _, pin := range source.Elements(source.Get(parsed.Root, "dependencies")) {
		name := source.GetString(pin, "name")
		version := source.GetString(pin, "version")
		isOfChart := name == chart || name == path.Base(chart)
		if isOfChart && (wanted == "" || remote.Allows(wanted, version)) {
			return version, nil
		}
	}
	const message = "%s has no version of the chart %s that %s allows"
	return "", r.result.At.Problem(message, r.Files.Show(lock), source.Clip(chart), r.result.Title).
		Fix("run helmfile deps")
}

func (s *state) lockPath() string {
	if path := source.GetString(s.root, "lockFilePath"); path != "" {
		return path
	}
	name := strings.TrimSuffix(s.path, templateSuffix)
	return strings.TrimSuffix(name, filepath.Ext(name)) + ".lock"
}
