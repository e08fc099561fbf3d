package discover

import (
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/schedlint/schedlint/internal/disk"
	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/source"
)

var (
	// namingExtensions are those of the files that can name other files, or give objects themselves.
	namingExtensions = []string{
		".yaml", ".yml", ".json", ".jsonnet", ".libsonnet", ".tf", ".tofu", ".tfvars", ".hcl", ".gotmpl", ".tpl",
	}
	// inputExtensions are those of further files that are read without being named.
	inputExtensions = []string{".tgz", ".gz", ".lock", ".tfstate"}
	// listingFunctions read the files of a folder, whatever their names.
	listingFunctions = []string{"fileset(", "readDir"}
)

// MayRead reports whether a load of anything below top could read one of some files, without loading
// anything. It errs toward true. A file is passed over only if no format reads its kind of name by
// itself, no item owns its folder, no link leads to it, and no text that can name files names it.
func (f *Finder) MayRead(top string, files []string) bool {
	isReadUnasked := func(file string) bool {
		return hasInputName(file) || slices.ContainsFunc(slices.Collect(f.Above(file)), f.OwnsFolder)
	}
	return slices.ContainsFunc(files, isReadUnasked) || f.leadsTo(top, files)
}

func hasInputName(file string) bool {
	name := filepath.Base(file)
	extension := strings.ToLower(filepath.Ext(name))
	if extension == "" {
		// Code may make up any other name, but hardly one like LICENSE or Makefile.
		return !unicode.IsUpper(rune(name[0])) || canNameFiles(name)
	}
	return strings.HasPrefix(name, ".") || canNameFiles(name) || slices.Contains(inputExtensions, extension)
}

func canNameFiles(name string) bool {
	return name == "Kustomization" || slices.Contains(namingExtensions, strings.ToLower(filepath.Ext(name)))
}

// ciFolders hold files that say when to run a job, and so name many that no manifest reads.
var ciFolders = []string{".github", ".tekton"}

// leadsTo searches a folder for a link to one of the files, or a text that names it.
func (f *Finder) leadsTo(dir string, files []string) bool {
	entries, err := f.files.ReadDir(dir)
	return err != nil || slices.ContainsFunc(entries, func(entry fs.DirEntry) bool {
		entryPath := filepath.Join(dir, entry.Name())
		switch {
		case slices.Contains(ciFolders, entry.Name()):
			return false
		case entry.Type()&fs.ModeSymlink != 0:
			return f.isLinkTo(entryPath, files)
		case entry.IsDir():
			return f.isSearchable(entry.Name(), entryPath) && f.leadsTo(entryPath, files)
		case entry.Type().IsRegular() && canNameFiles(entry.Name()):
			data, err := f.files.Read(entryPath)
			text := source.Text(data)
			return err != nil || namesAny(text, files) && !f.isOfOtherTool(entryPath, text)
		}
		return false
	})
}

// isOfOtherTool picks the likes of mkdocs.yml: a plain file at the top of a repository that has no objects.
func (f *Finder) isOfOtherTool(file, text string) bool {
	dir := filepath.Dir(file)
	top, _ := f.files.Repository(dir)
	item, _ := f.ItemAt(file)
	return dir == top && item.Loose && !f.Inputs(top)[file] && !strings.Contains(text, "apiVersion")
}

func (f *Finder) isLinkTo(link string, files []string) bool {
	target := f.files.Confinement.Dir.Target(link)
	return slices.ContainsFunc(files, func(file string) bool { return disk.Within(file, target) })
}

// namesAny reports whether a text has a path that may be that of one of the files. It skips comments and URLs.
func namesAny(text string, files []string) bool {
	holds := func(part string) bool { return strings.Contains(text, part) }
	if slices.ContainsFunc(listingFunctions, holds) {
		return true
	}
	files = lists.Filter(files, func(file string) bool { return holds(endOf(file)) })
	if len(files) == 0 {
		return false
	}
	isBetweenPaths := func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune("\"'`=,()[]", r) }
	for line := range strings.Lines(text) {
		if strings.HasPrefix(strings.TrimSpace(line), "#") {
			continue
		}
		for word := range strings.FieldsFuncSeq(line, isBetweenPaths) {
			mayBe := func(file string) bool { return mayBePathOf(strings.TrimRight(word, "}"), file) }
			if !strings.Contains(word, "://") && slices.ContainsFunc(files, mayBe) {
				return true
			}
		}
	}
	return false
}

// endOf is what every path or pattern for a file ends in.
func endOf(file string) string {
	if extension := filepath.Ext(file); extension != "" {
		return extension
	}
	return filepath.Base(file)
}

// mayBePathOf takes a wildcard or the end of a placeholder for any text.
func mayBePathOf(word, file string) bool {
	last := path.Base(word)
	isPattern := strings.ContainsAny(last, "*?}%") || last == endOf(file)
	return last == filepath.Base(file) || isPattern && strings.HasSuffix(last, endOf(file))
}
