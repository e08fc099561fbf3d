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
			t.Chdir(t.TempDir())
			must(t, os.Mkdir(".git", 0o755))
			must(t, os.CopyFS("examples", os.DirFS(filepath.Join(root, "examples"))))
			text := source.Text(data)
			if actual := runPage(t, text); actual != text && *update {
				must(t, os.WriteFile(page, []byte(actual), 0o644))
			} else if actual != text {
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

// runPage returns the page with the output that its commands really give.
func runPage(t *testing.T, page string) string {
	fenced := regexp.MustCompile("(?ms)^```(\\w*)\n(.*?)^```$")
	return fenced.ReplaceAllStringFunc(page, func(block string) string {
		switch match := fenced.FindStringSubmatch(block); match[1] {
		case "console":
			return "```console\n" + runSession(t, match[2]) + "```"
		case "sh":
			checkCommands(t, match[2])
		case "yaml":
			checkYAML(t, match[2])
		}
		return block
	})
}

func runSession(t *testing.T, session string) string {
	var actual strings.Builder
	for _, step := range regexp.MustCompile(`(?m)^\$ `).Split(session, -1)[1:] {
		line, shown, _ := strings.Cut(step, "\n")
		printed := runLine(t, line)
		if elided := regexp.MustCompile(`(?m)^ *\\\.\\\.\\\.\n`); elided.MatchString(regexp.QuoteMeta(shown)) {
			if !regexp.MustCompile(
				`^` + elided.ReplaceAllLiteralString(regexp.QuoteMeta(shown), `(.*\n)*`) + `$`,
			).MatchString(
				printed,
			) {
				t.Errorf("$ %s\nis shown to print\n%s\nbut prints\n%s", line, shown, printed)
			}
			printed = shown
		}
		actual.WriteString("$ " + line + "\n" + printed)
	}
	return actual.String()
}

func runLine(t *testing.T, line string) string {
	words := shellWords(line)
	if args, ours := schedlintArgs(words); ours {
		var stdout, stderr bytes.Buffer
		(&app{name: "schedlint", stdin: strings.NewReader(""), stdout: &stdout, stderr: &stderr}).execute(args)
		return stdout.String() + stderr.String()
	}
	switch {
	case len(words) == 2 && words[0] == "cd":
		t.Chdir(words[1])
	case len(words) == 2 && words[0] == "cat":
		data, err := os.ReadFile(words[1])
		must(t, err)
		return string(data)
	default:
		t.Errorf("a console block cannot run %q; use an sh block", line)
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

func checkCommands(t *testing.T, script string) {
	for _, line := range regexp.MustCompile(`\n|\||&&|<\(|\)| >+ [^\n]*`).Split(strings.ReplaceAll(script, "\\\n", " "), -1) {
		args, ours := schedlintArgs(shellWords(line))
		if !ours {
			continue
		}
		in, err := parse(args)
		if err == nil && in.command.formats != nil {
			_, err = in.outputs()
		}
		if err != nil {
			t.Errorf("%s: %v", line, err)
		}
	}
}

func checkYAML(t *testing.T, text string) {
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
	must(t, os.MkdirAll(filepath.Dir(named[1]), 0o755))
	must(t, os.WriteFile(named[1], data, 0o644))
	if filepath.Base(named[1]) == config.FileName {
		if _, err := config.Read(named[1], run.RuleIDs()); err != nil {
			t.Errorf("%v\n%s", err, text)
		}
	}
}

func TestHelpExamplesParse(t *testing.T) {
	for _, c := range commands() {
		for _, e := range c.examples {
			checkCommands(t, "schedlint "+c.name+" "+e.args)
		}
	}
}

func TestEveryCommandAndFlagIsDocumented(t *testing.T) {
	page, err := os.ReadFile("../../docs/cli.md")
	must(t, err)
	names := commandNames()
	everyFlag(&flags{}).VisitAll(func(flag *pflag.Flag) { names = append(names, "--"+flag.Name) })
	for _, name := range names {
		if !bytes.Contains(page, []byte("`"+name)) {
			t.Errorf("docs/cli.md lacks %s", name)
		}
	}
}
