package gitops

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/schedlint/schedlint/internal/disk"
	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/loader/internal/fill"
	"github.com/schedlint/schedlint/loader/internal/remote"
	"github.com/schedlint/schedlint/loader/internal/trace"
	"github.com/schedlint/schedlint/loader/internal/tree"
)

func (r *resolver) inGit(settings *yaml.Node, field source.Field) (results []parameters) {
	entries := source.Elements(source.Get(settings, "directories"))
	ofFiles := false
	if len(entries) == 0 {
		entries = source.Elements(source.Get(settings, "files"))
		ofFiles = true
	}
	repository := remote.Source{
		Kind:    remote.Git,
		URL:     source.GetString(settings, "repoURL"),
		Version: source.GetString(settings, "revision"),
	}
	var included, excluded []string
	for _, entry := range entries {
		if pattern := source.GetString(entry, "path"); isOn(source.Get(entry, "exclude")) {
			excluded = append(excluded, pattern)
		} else {
			included = append(included, pattern)
		}
	}
	if len(included) == 0 {
		return nil
	}
	// The first folder of a pattern is the evidence of which repository this is.
	evidence, _, _ := strings.Cut(included[0], "/")
	if strings.ContainsAny(evidence, "*?[") {
		evidence = "."
	}
	top, ok := r.inRepository(field, repository, evidence, true)
	if !ok {
		return nil
	}
	for _, name := range r.matching(top.Root, included, ofFiles) {
		switch {
		case slices.ContainsFunc(excluded, func(pattern string) bool { return matches(pattern, name, ofFiles) }):
		case ofFiles:
			results = append(results, r.ofFile(top.Root, name, settings)...)
		default:
			results = append(results, r.ofPath(name, "", settings))
		}
	}
	return results
}

func matches(pattern, name string, acrossFolders bool) bool {
	matched, _ := path.Match(pattern, name) // A bad pattern matches nothing.
	return matched || acrossFolders && disk.MatchAcross(pattern, name)
}

// matching gives the files, or the folders that are not hidden, that some pattern matches.
func (r *resolver) matching(top string, patterns []string, ofFiles bool) (names []string) {
	for queue := []string{"."}; len(queue) > 0; queue = queue[1:] {
		entries, _ := r.Files.ReadDir(r.Files.Join(top, queue[0]))
		for _, entry := range entries {
			name := path.Join(queue[0], entry.Name())
			if entry.Name() == ".git" || !ofFiles && strings.HasPrefix(entry.Name(), ".") {
				continue
			}
			if entry.IsDir() != ofFiles &&
				slices.ContainsFunc(patterns, func(pattern string) bool { return matches(pattern, name, ofFiles) }) {
				names = append(names, name)
			}
			if entry.IsDir() && slices.ContainsFunc(patterns, func(pattern string) bool {
				fixed := pattern[:strings.IndexAny(pattern+"*", "*?[{")]
				return strings.HasPrefix(fixed, name) || strings.HasPrefix(name, fixed)
			}) {
				queue = append(queue, name)
			}
		}
	}
	slices.Sort(names)
	return names
}

func (r *resolver) ofFile(top, name string, settings *yaml.Node) (results []parameters) {
	file := r.Files.Join(top, name)
	data, err := r.Files.Read(file)
	if err == nil {
		_, err = tree.Parse(data)
	}
	if err != nil || !disk.Within(file, top) {
		r.gap(notGenerated, "its generator cannot read %s", source.Clip(name))
		return nil
	}
	documents := []trace.Document{r.Files.Document(file, 0)}
	if whole := documents[0]; source.TypeOf(whole.Root()) == source.Sequence {
		documents = nil
		for i := range source.Elements(whole.Root()) {
			documents = append(documents, trace.Part(whole, source.Field{}.Index(i)))
		}
	}
	for _, document := range documents {
		results = append(
			results,
			parameters{
				document.Root(),
				[]trace.Document{document},
			}.under(
				r.ofPath(path.Dir(name), path.Base(name), settings),
			),
		)
	}
	return results
}

func (r *resolver) ofPath(dir, file string, settings *yaml.Node) parameters {
	about := []string{"basename", path.Base(dir), "basenameNormalized", fill.Normalize(path.Base(dir))}
	if file != "" {
		about = append(about, "filename", file, "filenameNormalized", fill.Normalize(file))
	}
	flat := []string{"path", dir}
	segments := list()
	for i, segment := range strings.Split(dir, "/") {
		flat, segments.Content = append(
			flat,
			fmt.Sprintf("path[%d]", i),
			segment,
		), append(
			segments.Content,
			tree.Text(segment),
		)
	}
	for pair := range slices.Chunk(about, 2) {
		flat = append(flat, "path."+pair[0], pair[1])
	}
	root := tree.Mapping(flat...)
	if r.isOn(spec("goTemplate")) {
		root = tree.Under(
			tree.Merge(tree.Mapping(append(about, "path", dir)...), tree.Under(segments, "segments")),
			"path",
		)
	}
	if prefix := source.GetString(settings, "pathParamPrefix"); prefix != "" {
		root = tree.Under(root, prefix)
	}
	return parameters{root: root}
}
