package helmfile

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/loader/internal/plan"
	"github.com/schedlint/schedlint/loader/internal/tree"
)

// releasesOf lists what a file and the helmfiles below it install. A file that fails is one release that has failed.
func (e *evaluation) releasesOf(r request) (releases []located) {
	s, err := e.load(r)
	if err != nil || s.notes.Doubt != "" {
		// What it would have included must not be taken for helmfiles of their own.
		for _, path := range named(e.Files, r.path, true) {
			e.included[path] = true
		}
	}
	if s.lacksEnvironment() && (err == nil || s.get("environments") != nil) {
		return nil
	}
	if err == nil {
		releases, err = e.nestedReleases(s)
	}
	if err == nil {
		releases = append(releases, e.ownReleases(s)...)
	}
	if err == nil && s.notes.Doubt != "" {
		err = lacking(s.notes.Doubt, s.notes.At.Problem("it is not known whether it has further releases"))
	}
	if err != nil {
		e.fail(&s.notes, err)
	}
	if err != nil || len(s.notes.Uses) > 0 {
		releases = append(releases, located{Release: s.notes, context: s.contextOf(nil)})
	}
	return releases
}

// lacksEnvironment reports whether helmfile passes over the file, because it does not declare the environment.
func (s *state) lacksEnvironment() bool {
	name := s.environment.name
	declared := s.get("environments")
	if name == DefaultEnvironment || source.Get(declared, name) != nil {
		return false
	}
	isHandedValues := s.environment.overrides != nil || s.inherited != nil
	return declared != nil && len(declared.Content) > 0 || !isHandedValues
}

func (e *evaluation) nestedReleases(s *state) (releases []located, err error) {
	for _, entry := range source.Elements(s.get("helmfiles")) {
		ref := reference{name: pathNode(entry).Value, dir: s.dir, at: e.PlaceOf(entry), isOptional: isOptional(s.root)}
		paths, unknown, err := e.find(&s.notes, ref)
		if err != nil {
			return releases, err
		}
		if unknown != "" {
			absent := located{Release: plan.Release{At: ref.at}, context: s.contextOf(nil)}
			e.fail(&absent.Release, lacking(unknown, ref.at.Problem("a nested helmfile is not checked")))
			releases = append(releases, absent)
		}
		nested, err := e.requestForNested(s, entry)
		if err != nil {
			return releases, err
		}
		for _, path := range e.helmfilesIn(paths) {
			if slices.Contains(nested.parents, path) {
				// If each file counted as a part of another, none would be reported.
				for _, parent := range nested.parents {
					delete(e.included, parent)
				}
				const message = "helmfiles include each other in a cycle, through %s"
				return releases, ref.at.Problem(message, e.Files.Show(path)).Fix("remove one of these entries")
			}
			e.included[path] = true
			nested.path = path
			nested.dir = filepath.Dir(path)
			releases = append(releases, e.releasesOf(nested)...)
		}
	}
	return releases, nil
}

func (e *evaluation) helmfilesIn(paths []string) (files []string) {
	for _, path := range paths {
		e.included[path] = true
		files = append(files, FilesAt(e.Files, path)...)
	}
	return files
}

// requestForNested holds all that an entry of helmfiles hands down. It lacks the path.
func (e *evaluation) requestForNested(s *state, entry *yaml.Node) (request, error) {
	// Reading the values must not change what the parent is known to lack.
	reader := &state{request: s.request}
	handed, err := e.stateValues(reader, source.Get(entry, "values"), nil)
	s.notes.Uses = append(s.notes.Uses, reader.notes.Uses...)
	nested := request{
		namedAt:     e.PlaceOf(entry),
		environment: environment{name: s.environment.name, overrides: mergeValues(handed, s.environment.overrides)},
		rendersYAML: s.rendersYAML,
		selectors:   s.selectors,
		parents:     append(slices.Clip(s.parents), s.path),
	}
	if source.Has(entry, "values") {
		nested.environment.lacks = cmp.Or(reader.environment.lacks, s.notes.Doubt)
		nested.environment.overrides = mergeValues(tree.Mapping(), nested.environment.overrides)
	}
	if source.Has(entry, "selectors") && !isTrue(source.Get(entry, "selectorsInherited")) {
		nested.selectors = textsOf(source.Get(entry, "selectors"))
	}
	for _, key := range textsOf(source.Get(entry, "inherits")) {
		nested.inherited = mergeValues(tree.Mapping(), nested.inherited)
		if key == "environments" {
			nested.environment.defaults = s.environment.merged()
		} else {
			nested.inherited = mergeValues(nested.inherited, tree.Under(s.get(key), key))
		}
	}
	return nested, err
}

func textsOf(list *yaml.Node) (texts []string) {
	for _, item := range source.Elements(list) {
		texts = append(texts, item.Value)
	}
	return texts
}

// selects reports whether one of the selectors picks a release. Each is a list such as tier=web,name!=cache.
func selects(selectors []string, labels map[string]string) bool {
	holds := func(requirement string) bool {
		if key, value, isNegated := strings.Cut(requirement, "!="); isNegated {
			return labels[key] != value
		}
		key, value, _ := strings.Cut(requirement, "=")
		return labels[key] == value
	}
	picks := func(selector string) bool { return lists.All(strings.Split(selector, ","), holds) }
	return len(selectors) == 0 || slices.ContainsFunc(selectors, picks)
}
