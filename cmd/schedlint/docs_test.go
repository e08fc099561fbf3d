package main

import (
	"bytes"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/spf13/pflag"

	"github.com/schedlint/schedlint/internal/config"
	"github.com/schedlint/schedlint/internal/disk"
	"github.com/schedlint/schedlint/internal/inventory"
	"github.com/schedlint/schedlint/internal/run"
	"github.com/schedlint/schedlint/internal/source"
)

// TestDocs keeps the README and the docs true. Each page gets a scratch folder
// with a copy of examples/, and its fenced blocks are taken in order:
//
//   - console: each "$ " line is run, and must print what follows it. A line
//     "..." stands for any lines. With -update, other output is rewritten.
//   - sh: each schedlint command must parse.
//   - yaml: must parse, and load if it is an inventory or a config. One whose
//     first line is "# NAME.yaml" is saved under that name.
func TestDocs(t *testing.T) {
	root, err := filepath.Abs("../..")
	must(t, err)
	pages, _ := filepath.Glob(filepath.Join(root, "docs", "*.md"))
	readme, _ := filepath.Glob(filepath.Join(root, "README.md"))
	for _, page := range append(readme, pages...) {
		t.Run(filepath.Base(page), func(t *testing.T) {
			data, err := os.ReadFile(page)
			must(t, err)
			s := &session{t: t, dir: disk.Dir(t.TempDir())}
			must(t, os.Mkdir(s.dir.Path(".git"), 0o755))
			must(t, os.CopyFS(s.dir.Path("examples"), os.DirFS(filepath.Join(root, "examples"))))
			text := source.Text(data)
			actual := s.runPage(text)
			if actual == text {
				return
			}
			if *update {
				write(t, page, actual)
			} else {
				t.Errorf("the page is stale; -update rewrites it (-page +actual):\n%s", cmp.Diff(text, actual))
			}
		})
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// session is a reader who follows one page.
type session struct {
	t   *testing.T
	dir disk.Dir
}

var (
	codeBlock = regexp.MustCompile("(?ms)^```(\\w*)\n(.*?)^```$")
	prompt    = regexp.MustCompile(`(?m)^\$ `)
	// quotedEllipsis matches a line "..." in a text that has been through regexp.QuoteMeta.
	quotedEllipsis = regexp.MustCompile(`(?m)^ *\\\.\\\.\\\.\n`)
)

// runPage returns the page with the output that its commands really give.
func (s *session) runPage(page string) string {
	return codeBlock.ReplaceAllStringFunc(page, func(block string) string {
		switch match := codeBlock.FindStringSubmatch(block); match[1] {
		case "console":
			return "```console\n" + s.runConsole(match[2]) + "```"
		case "sh":
			s.checkCommands(match[2])
		case "yaml":
			s.checkYAML(match[2])
		}
		return block
	})
}

func (s *session) runConsole(block string) string {
	var actual strings.Builder
	for _, step := range prompt.Split(block, -1)[1:] {
		line, shown, _ := strings.Cut(step, "\n")
		printed := s.runLine(line)
		if quoted := regexp.QuoteMeta(shown); quotedEllipsis.MatchString(quoted) {
			pattern := `^` + quotedEllipsis.ReplaceAllLiteralString(quoted, `(.*\n)*`) + `$`
			if !regexp.MustCompile(pattern).MatchString(printed) {
				s.t.Errorf("$ %s\nis shown to print\n%s\nbut prints\n%s", line, shown, printed)
			}
			printed = shown
		}
		actual.WriteString("$ " + line + "\n" + printed)
	}
	return actual.String()
}

func (s *session) runLine(line string) string {
	words := shellWords(line)
	if args, ours := schedlintArgs(words); ours {
		stdout, stderr := runIn(s.t, s.dir, "", args...)
		return stdout + stderr
	}
	switch {
	case len(words) == 2 && words[0] == "cd":
		s.dir = disk.Dir(s.dir.Abs(words[1]))
	case len(words) == 2 && words[0] == "cat":
		return string(read(s.t, s.dir.Path(words[1])))
	default:
		s.t.Errorf("a console block cannot run %q; use an sh block", line)
	}
	return ""
}

func shellWords(line string) []string {
	var words []string
	for _, word := range regexp.MustCompile(`(?:[^\s'"]|'[^']*'|"[^"]*")+`).FindAllString(line, -1) {
		if strings.HasPrefix(word, "#") {
			break
		}
		words = append(words, strings.NewReplacer(`'`, "", `"`, "").Replace(word))
	}
	return words
}

func schedlintArgs(words []string) ([]string, bool) {
	for _, program := range [][]string{{"schedlint"}, {"kubectl", "schedlint"}, {"go", "run", "./cmd/schedlint"}} {
		if len(words) >= len(program) && slices.Equal(words[:len(program)], program) {
			return words[len(program):], true
		}
	}
	return nil, false
}

// commandEnd matches what parts one command of a script from the next, or from its redirection.
var commandEnd = regexp.MustCompile(`\n|\||&&|<\(|\)| >+ [^\n]*`)

func (s *session) checkCommands(script string) {
	for _, line := range commandEnd.Split(strings.ReplaceAll(script, "\\\n", " "), -1) {
		args, ours := schedlintArgs(shellWords(line))
		if !ours {
			continue
		}
		in, err := parse(s.dir, args)
		if err == nil && in.command.formats != nil {
			_, err = in.outputs()
		}
		if err != nil {
			s.t.Errorf("%s: %v", line, err)
		}
	}
}

func (s *session) checkYAML(text string) {
	t := s.t
	data := []byte(text)
	for _, document := range source.Split("the block", data) {
		if _, err := document.Parse(); err != nil {
			t.Errorf("%v\n%s", err, text)
		}
	}
	if strings.Contains(text, "kind: Inventory") {
		if state, problems := inventory.Read("the block", data); state == nil {
			t.Errorf("%s\n%s", problems[0].Message, text)
		}
	}
	named := regexp.MustCompile(`^# (\S+\.yaml)\n`).FindStringSubmatch(text)
	if named == nil {
		return
	}
	write(t, s.dir.Path(named[1]), text)
	if filepath.Base(named[1]) == config.FileName {
		if _, err := config.Read(s.dir, named[1], run.RuleIDs()); err != nil {
			t.Errorf("%v\n%s", err, text)
		}
	}
}

func TestHelpExamplesParse(t *testing.T) {
	s := &session{t: t, dir: folderWith(t, nil)}
	for _, c := range commands() {
		for _, e := range c.examples {
			s.checkCommands("schedlint " + c.name + " " + e.args)
		}
	}
}

func TestEveryCommandAndFlagIsDocumented(t *testing.T) {
	page, err := os.ReadFile("../../docs/cli.md")
	must(t, err)
	names := commandNames()
	newFlagSet(&flags{}, allFlagGroups...).VisitAll(func(flag *pflag.Flag) { names = append(names, "--"+flag.Name) })
	for _, name := range names {
		if !bytes.Contains(page, []byte("`"+name)) {
			t.Errorf("docs/cli.md lacks %s", name)
		}
	}
}
