package main

import (
	"bytes"
	"os"
	"os/exec"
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
//   - diff: edits the file that its first line, "# NAME", names.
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
			s := &session{t: t, dir: disk.Dir(filepath.Join(t.TempDir(), "schedlint"))}
			must(t, os.MkdirAll(s.dir.Path(".git"), 0o755))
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
		case "diff":
			s.edit(match[2])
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
	case len(words) == 4 && words[0] == "cp" && words[1] == "-R":
		must(s.t, os.CopyFS(s.dir.Path(words[3]), os.DirFS(s.dir.Path(words[2]))))
	case words[0] == "git":
		return s.runGit(words[1:])
	default:
		s.t.Errorf("a console block cannot run %q; use an sh block", line)
	}
	return ""
}

func (s *session) runGit(args []string) string {
	if _, err := exec.LookPath("git"); err != nil {
		s.t.Skip("this page needs git")
	}
	git := exec.Command(
		"git",
		append([]string{"-c", "user.name=reader", "-c", "user.email=reader@example.com"}, args...)...)
	git.Dir = string(s.dir)
	git.Env = append(os.Environ(), "GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_CONFIG_NOSYSTEM=1")
	printed, err := git.CombinedOutput()
	if err != nil {
		s.t.Fatalf("git %s: %v\n%s", args, err, printed)
	}
	return string(printed)
}

var editBlock = regexp.MustCompile(`^# (\S+)\n-(.*\n)\+(.*\n)$`)

// edit passes over a diff that names no file.
func (s *session) edit(block string) {
	match := editBlock.FindStringSubmatch(block)
	if match == nil {
		return
	}
	path := s.dir.Path(match[1])
	before := string(read(s.t, path))
	if !strings.Contains(before, match[2]) {
		s.t.Fatalf("%s has no line %q", match[1], match[2])
	}
	write(s.t, path, strings.Replace(before, match[2], match[3], 1))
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

var (
	markdownLink    = regexp.MustCompile(`\]\(([^):]*?)(?:#([^)]*))?\)`)
	markdownHeading = regexp.MustCompile(`(?m)^#+ (.*)$`)
	notInAnchors    = regexp.MustCompile(`[^\w -]`)
)

func TestLinksLeadSomewhere(t *testing.T) {
	for _, pattern := range []string{"../../*.md", "../../docs/*.md"} {
		pages, _ := filepath.Glob(pattern)
		for _, page := range pages {
			prose := codeBlock.ReplaceAllString(source.Text(read(t, page)), "")
			for _, link := range markdownLink.FindAllStringSubmatch(prose, -1) {
				target := page
				if link[1] != "" {
					target = filepath.Join(filepath.Dir(page), link[1])
				}
				if _, err := os.Stat(target); err != nil {
					t.Errorf("%s: %v", page, err)
				} else if link[2] != "" && !slices.Contains(anchorsOf(t, target), link[2]) {
					t.Errorf("%s: %s has no heading %s", page, target, link[2])
				}
			}
		}
	}
}

func anchorsOf(t *testing.T, page string) (anchors []string) {
	for _, heading := range markdownHeading.FindAllStringSubmatch(source.Text(read(t, page)), -1) {
		words := notInAnchors.ReplaceAllString(strings.ToLower(heading[1]), "")
		anchors = append(anchors, strings.ReplaceAll(words, " ", "-"))
	}
	return anchors
}
