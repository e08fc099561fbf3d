package helmfile

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/schedlint/schedlint/internal/disk"
	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/loader/internal/tree"
)

// Folder is the name of a folder whose files are installed together.
const Folder = "helmfile.d"

const templateSuffix = ".gotmpl"

// largest is in bytes, and far above any helmfile. It spares the search reading large manifests twice.
const largest = 1 << 20

var (
	topLevelKey = regexp.MustCompile(`(?m)^["']?([A-Za-z]\w*)["']?:`)
	// namesChart matches the keys without which a list of releases is some other tool's.
	namesChart = regexp.MustCompile(`(?m)(^|[\s{,])["']?(chart|inherit|<<)["']?:`)
)

// IsHelmfile goes by a file's content. One that is not named like a helmfile must have only a helmfile's keys.
func IsHelmfile(files disk.FS, path string) bool {
	if !hasYAMLName(path) {
		return false
	}
	if info, err := files.Stat(path); err != nil || info.Size() > largest {
		return false
	}
	data, _ := files.Read(path) // If it cannot be read, it is reported as any other file.
	text := source.Text(data)
	isCalledSo := strings.Contains(filepath.Base(path), "helmfile") || filepath.Base(filepath.Dir(path)) == Folder
	if !isCalledSo && !strings.Contains(text, "releases") && !strings.Contains(text, "helmfiles") {
		return false
	}
	keys := topLevelKeys(text)
	has := func(key string) bool { return slices.Contains(keys, key) }
	if isCalledSo {
		return !has("kind") && (has("releases") || has("helmfiles") || has("bases"))
	}
	installs := has("helmfiles") || has("releases") && (has("bases") || namesChart.MatchString(text))
	return installs && lists.All(keys, func(key string) bool { return slices.Contains(stateKeys, key) })
}

func hasYAMLName(path string) bool {
	extension := filepath.Ext(strings.TrimSuffix(path, templateSuffix))
	return extension == ".yaml" || extension == ".yml"
}

func topLevelKeys(text string) (keys []string) {
	for _, match := range topLevelKey.FindAllStringSubmatch(text, -1) {
		keys = append(keys, match[1])
	}
	return keys
}

// FilesAt lists the helmfiles that lie directly in a folder. For a file, it gives that.
func FilesAt(files disk.FS, path string) []string {
	if !files.IsDir(path) {
		return []string{path}
	}
	found := lists.Filter(files.Glob(path, "*"), func(file string) bool { return IsHelmfile(files, file) })
	slices.Sort(found)
	return found
}

// Included lists the bases and the nested helmfiles that a file names without a template.
func Included(files disk.FS, path string) []string { return named(files, path, false) }

var (
	// includingSection matches a list of bases or helmfiles, in a text that need not parse.
	includingSection = regexp.MustCompile(`(?m)^(?:bases|helmfiles):.*(?:\n(?:[-\s#{].*)?$)*`)
	includedName     = regexp.MustCompile(`(?m)(?:^ {0,4}- +(?:path: +)?|\bpath: +|[\[,] *)` +
		`["']?([^\s"',\]#:]+\.(?:ya?ml|gotmpl))`)
	action = regexp.MustCompile(`(?s)\{\{.*?\}\}`)
)

// named reads the names as they are written. With isGuess, a part that a template fills in matches anything.
func named(files disk.FS, path string, isGuess bool) (paths []string) {
	data, _ := files.Read(path) // Evaluate reports what cannot be read.
	filler := "{}"
	if isGuess {
		filler = "*"
	}
	for _, section := range includingSection.FindAllString(source.Text(data), -1) {
		for _, match := range includedName.FindAllStringSubmatch(action.ReplaceAllString(section, filler), -1) {
			if !strings.Contains(match[1], "{}") {
				paths = append(paths, matches(files, filepath.Dir(path), match[1])...)
			}
		}
	}
	return lists.Without(paths, path)
}

// pathNode takes an entry of helmfiles, which is a path or has one.
func pathNode(entry *yaml.Node) *yaml.Node {
	if path := source.Get(entry, "path"); path != nil {
		return path
	}
	return entry
}

// isTemplate reports whether a file is one of helmfile 0.x, which renders all of it whatever its name. In a plain
// file, only releases, hooks and inline values can hold {{, and those have no need to escape it.
func isTemplate(text string) bool {
	if !strings.Contains(text, "{{") {
		return false
	}
	roots, err := tree.Parse([]byte(text))
	if err != nil {
		return true
	}
	for _, root := range roots {
		for field, value := range tree.Scalars(root) {
			if strings.Contains(value.Value, "{{") && !mayHoldBraces(field, value.Value) {
				return true
			}
		}
	}
	return false
}

func mayHoldBraces(field source.Field, text string) bool {
	if at := slices.Index(field, "values"); at >= 0 && len(field) > at+2 {
		return true
	}
	isRenderedLater := len(field) > 0 && slices.Contains([]string{"releases", "templates", "hooks"}, field[0])
	return isRenderedLater && !strings.Contains(text, "{{`")
}
