package excuse

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/disk"
	"github.com/schedlint/schedlint/internal/source"
)

// scripts is what a repository's scripts, pipelines and instructions do to its files. They are read, and never run.
type scripts struct {
	// replaced holds the words in capitals that they substitute.
	replaced map[string]bool
	outputs  []output
}

// output is a file that a script writes.
type output struct {
	// scriptDir holds the script. tail is the end of the file's path, from after its last variable.
	scriptDir, tail string
}

var (
	scriptName = regexp.MustCompile(`(?i)(\.(sh|bash|ps1|py|mk|md|tf)|/(makefile|justfile|jenkinsfile|tiltfile)|` +
		`/(taskfile|cloudbuild|\.gitlab-ci|azure-pipelines|bitbucket-pipelines|buildspec)[^/]*\.ya?ml|` +
		`/(\.github/workflows|\.circleci)/[^/]+\.ya?ml)$`)
	// substitution matches s/WORD/ of sed and Perl, ${text//WORD/ of a shell, and replace("WORD" of most languages.
	substitution = regexp.MustCompile(`(?:\bs[/|#?@,:!~%;+=]\W{0,3}|\$\{\w+//?|[rR]eplace\w*[( ](?:[\w.]+, *)?["'])` +
		`(` + capitals + `)\W`)
	// writing matches a redirection, or an option that names an output.
	writing = regexp.MustCompile(`(?:[\s"')]>>?\s*|\s(?:-o|--output|tee|touch)[ =])([^\s;|&<>]+)`)
)

// scriptsAround reads those of the repository that holds a path, once.
func (j *Judge) scriptsAround(path string) *scripts {
	top, found := j.Loader.Finder.Scope(path)
	if !found {
		holdsPath := func(named string) bool { return disk.Within(path, named) }
		i := slices.IndexFunc(j.Loader.Named, holdsPath)
		if i < 0 {
			return &scripts{}
		}
		top = j.Loader.Named[i]
	}
	return j.scripts.Get(top, func() *scripts {
		all := &scripts{replaced: map[string]bool{}}
		for _, file := range j.Loader.Finder.FilesBelow(top) {
			if scriptName.MatchString(filepath.ToSlash(file)) {
				data, _ := j.Loader.Files.Read(file) // One that cannot be read excuses nothing.
				all.add(file, source.Text(data))
			}
		}
		return all
	})
}

func (s *scripts) add(path, text string) {
	for line := range strings.Lines(text) {
		for _, match := range substitution.FindAllStringSubmatch(line, -1) {
			s.replaced[match[1]] = true
		}
		for _, match := range writing.FindAllStringSubmatch(line, -1) {
			s.outputs = append(s.outputs, output{scriptDir: filepath.Dir(path), tail: literalTail(match[1])})
		}
	}
}

// literalTail gives the steps of a path that follow the last one that is a variable or leads up.
func literalTail(path string) (tail string) {
	for step := range strings.SplitSeq(strings.NewReplacer(`"`, "", "'", "").Replace(path), "/") {
		switch {
		case step == ".." || strings.ContainsAny(step, "$(){}"):
			tail = ""
		case step != "." && step != "":
			tail += "/" + step
		}
	}
	return tail
}

// write reports whether a script writes a file. A name without a folder counts only from a script above the file.
func (s *scripts) write(path string) bool {
	return slices.ContainsFunc(s.outputs, func(o output) bool {
		namesFolder := strings.Count(o.tail, "/") > 1
		endsAlike := o.tail != "" && strings.HasSuffix(filepath.ToSlash(path), o.tail)
		return endsAlike && (namesFolder || disk.Within(path, o.scriptDir))
	})
}
