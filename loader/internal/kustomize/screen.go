package kustomize

import (
	"bytes"
	"encoding/json"
	"errors"
	"maps"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"
	jsonyaml "sigs.k8s.io/yaml"

	"github.com/schedlint/schedlint/internal/disk"
	"github.com/schedlint/schedlint/loader/internal/problem"
	"github.com/schedlint/schedlint/loader/internal/remote"
	"github.com/schedlint/schedlint/loader/internal/tree"
)

// address matches all that Kustomize would fetch or clone, and the addresses of
// other hosts that its older releases took.
var address = regexp.MustCompile(
	`(?i)^(git::|https?:|[a-z][a-z0-9+.-]*://|[a-z][a-z0-9-]*@|github\.com[/:]|[a-z0-9-]+(\.[a-z0-9-]+)+/.*(//|\?ref=|\.git))`,
)

// IsRemote reports whether a reference names something beyond this machine's files.
func IsRemote(reference string) bool { return address.MatchString(reference) }

// errNotFetched lets staging go on without a remote source, which is noted.
var errNotFetched = errors.New("it has not been fetched")

// resolve screens a reference, and gives the path of what it names.
func (s *stage) resolve(k *kustomization, reference string) (string, error) {
	path := s.files.Join(k.dir, reference)
	store := s.request.Helm.Remotes
	from := k.dir
	if IsRemote(reference) && (!s.files.IsFile(path) || strings.Contains(reference, ":")) {
		wanted, inside := remote.OfKustomization(reference)
		if repository, within := remote.InGit(
			reference,
		); wanted.MayBeGit() && store.Find(s.files, wanted) == "" &&
			store.Find(s.files, repository) != "" {
			wanted, inside = repository, within
		}
		var err error
		from, err = s.borrow(k, wanted, k.lineOfText(reference))
		if err != nil {
			return "", err
		}
		path = s.files.Join(from, "./"+inside)
	}
	line := func() int { return k.lineOfText(reference) }
	shown := remote.Source{URL: reference}.Address()
	switch {
	case store.Escapes(from, path):
		return "", problem.At(
			k.path,
			line(),
			"a remote kustomization names %q, which lies outside its repository",
			shown,
		)
	case reference == "" || !s.files.IsFile(path) && !s.files.IsDir(path):
		return "", problem.At(k.path, line(), "the kustomization names %q, but there is no such file or folder", shown).
			Fix("correct the path, which starts at the kustomization's folder")
	}
	return path, nil
}

// borrow gives the path of a remote source, or errNotFetched.
func (s *stage) borrow(k *kustomization, wanted remote.Source, line int) (string, error) {
	use := remote.Use{Source: wanted, Path: s.request.Helm.Remotes.Find(s.files, wanted), File: k.path, Line: line}
	s.uses = append(s.uses, use)
	if use.Path == "" {
		s.missing = append(
			s.missing,
			problem.NotFetched(
				k.path,
				line,
				"kustomize build FOLDER | schedlint -",
				"%s is remote, and has not been fetched",
				wanted,
			),
		)
		return "", errNotFetched
	}
	return use.Path, nil
}

// localize screens references that Kustomize loads by itself, and puts the path of
// each remote one in its place in some JSON.
func (s *stage) localize(k *kustomization, text []byte, references []string) ([]byte, error) {
	for _, reference := range references {
		path, err := s.resolve(k, reference)
		if err != nil {
			return nil, err
		}
		if IsRemote(reference) {
			old, _ := json.Marshal(reference) // Strings always encode.
			local, _ := json.Marshal(path)
			text = bytes.ReplaceAll(text, old[1:], local[1:])
		}
	}
	return text, nil
}

// offline refuses something that only Kustomize itself can do.
func (k *kustomization) offline(files disk.FS, text, format string, args ...any) *problem.Problem {
	return problem.At(k.path, k.lineOfText(text), format, args...).
		Fix("pipe the result in: kustomize build %s | schedlint -", files.Show(k.dir))
}

// plugin is the configuration of a generator, a transformer or a validator.
// Kustomize is handed this very value, so it sees nothing that was not screened.
type plugin map[string]any

func readPlugin(document *yaml.Node) (plugin, error) {
	var config plugin
	err := jsonyaml.Unmarshal(tree.Emit(document), &config)
	return config, err
}

// isBuiltin reports whether the plugin runs without starting a program.
func (p plugin) isBuiltin() bool {
	kind, _ := p["kind"].(string)
	return p["apiVersion"] == "builtin" && kind != inflationKind && !strings.HasSuffix(kind, "List")
}

func (p plugin) text() []byte {
	text, _ := json.Marshal(p) // It was decoded from JSON.
	return text
}

// files lists every string that a built-in plugin might load. Some are paths
// of fields, not of files.
func (p plugin) files() []string { return loadable(map[string]any(p), false) }

func loadable(value any, wanted bool) []string {
	var found []string
	switch value := value.(type) {
	case string:
		if wanted {
			found = append(found, value, withoutKey(value))
		}
	case []any:
		for _, item := range value {
			found = append(found, loadable(item, wanted)...)
		}
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			found = append(found, loadable(value[key], isFileKey(key))...)
		}
	}
	return found
}

// isFileKey ignores case, as Kustomize's decoder does.
func isFileKey(key string) bool {
	return slices.ContainsFunc([]string{"path", "paths", "files", "env", "envs", "targetFilePath"},
		func(name string) bool { return strings.EqualFold(name, key) })
}
