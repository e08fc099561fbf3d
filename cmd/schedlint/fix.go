package main

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"strings"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/fix"
	"github.com/schedlint/schedlint/internal/run"
	"github.com/schedlint/schedlint/internal/text"
)

// appliesFixes is also true of a dry run.
func (f flags) appliesFixes() bool { return f.fix != "" || f.diff }

// finishFixes prints the patch of --diff, and says what was and was not fixed.
func (a *app) finishFixes(result run.LintResult) error {
	if !a.flags.appliesFixes() || result.WriteError != nil {
		return result.WriteError
	}
	verb := "Fixed"
	if a.flags.diff {
		verb = "Would fix"
		if err := a.printPatch(result.Changes); err != nil {
			return err
		}
	}
	keyOf := func(f finding.Finding) string { return f.Rule + f.Object.String() }
	isApplied := map[string]bool{}
	for _, applied := range result.Applied {
		f := applied.Finding
		isApplied[keyOf(f)] = true
		a.say("%s %s of %s in %s: %s", verb, f.Rule, f.Object, strings.Join(applied.Paths, ", "), applied.Fix.Title)
		a.sayCosts(applied.Fix)
	}
	if len(result.Applied) == 0 {
		a.say("No fix to write.")
	}
	for _, f := range result.Report.Findings {
		// After a dry run, the report still has the findings that the patch fixes.
		isInPatch := a.flags.diff && isApplied[keyOf(f)]
		if f.Fix != nil && !isInPatch {
			a.sayWhyLeft(f)
		}
	}
	return nil
}

func (a *app) sayCosts(change finding.Fix) {
	if change.Tradeoff != "" {
		a.say("  trade-off: %s", change.Tradeoff)
	}
	for _, warning := range change.NewWarnings {
		a.say("  new warning: %s", warning)
	}
}

func (a *app) sayWhyLeft(f finding.Finding) {
	switch {
	case f.Fix.Manual != "":
		a.say("Left %s of %s to you, because %s: %s", f.Rule, f.Object, f.Fix.Manual, f.Fix.Title)
	case f.Fix.Tradeoff != "" && a.flags.fix != "all":
		a.say("Left %s of %s to --fix=all: %s", f.Rule, f.Object, f.Fix.Title)
	default:
		return
	}
	a.sayCosts(*f.Fix)
	// With --diff there is no report that would show the change.
	if a.flags.diff && f.Fix.Manual != "" {
		for _, line := range text.Lines(f.Fix.Diff) {
			a.say("    %s", line)
		}
	}
}

func (a *app) printPatch(changes []fix.Change) error {
	patch, err := fix.NewPatch(a.dir, changes)
	if err != nil {
		return err
	}
	if patch.Folder != "." {
		a.say("The patch changes files outside the working folder; apply it with: git -C %s apply", patch.Folder)
	}
	for _, path := range patch.Withheld {
		a.say("The patch leaves out %s, as it would show a line that may be secret; --fix writes that change.", path)
	}
	printed, err := harmless(patch.Text, a.stdout)
	if err == nil {
		_, err = io.WriteString(a.stdout, printed)
	}
	return err
}

// harmless keeps whatever shows the output from acting on the text of a patch. A terminal gets its
// control characters replaced. Anything else may be a program, which needs the files' own bytes.
func harmless(patch string, out io.Writer) (string, error) {
	if isTerminal(out) && patch != "" {
		lines := text.Lines(strings.ReplaceAll(patch, "\x00", ""))
		return strings.Join(lines, "\n") + "\n", nil
	}
	if hasUnstoppableCommand(patch) && !isRegularFile(out) {
		return "", errors.New("the patch holds a line that this CI would obey; redirect --diff to a file")
	}
	return withCommandsStopped(patch), nil
}

// hasUnstoppableCommand reports whether a patch has a line that the CI in which this runs would
// obey, whatever is printed around it.
func hasUnstoppableCommand(patch string) bool {
	commandsAzure := os.Getenv("TF_BUILD") != "" && strings.Contains(patch, "##vso[")
	commandsTeamCity := os.Getenv("TEAMCITY_VERSION") != "" && strings.Contains(patch, "enableServiceMessages")
	return commandsAzure || commandsTeamCity
}

var githubCommand = regexp.MustCompile(`(?m)##\[|(^|\r)\s*::`)

// withCommandsStopped puts a patch between lines that tell GitHub Actions or TeamCity not to obey
// what is in it. git apply and patch pass over those lines.
func withCommandsStopped(patch string) string {
	if githubCommand.MatchString(patch) {
		// The token that resumes commands is the patch's digest, which the patch cannot hold.
		patch = fmt.Sprintf("::stop-commands::%x\n%s::%[1]x::\n", sha256.Sum256([]byte(patch)), patch)
	}
	if strings.Contains(patch, "##teamcity[") {
		patch = "##teamcity[disableServiceMessages]\n" + patch + "##teamcity[enableServiceMessages]\n"
	}
	return patch
}

func isRegularFile(w io.Writer) bool {
	file, isFile := w.(*os.File)
	if !isFile {
		return false
	}
	info, err := file.Stat()
	return err == nil && info.Mode().IsRegular()
}
