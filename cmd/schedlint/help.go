package main

import (
	"fmt"
	"runtime"
	"runtime/debug"
	"strings"

	"github.com/spf13/pflag"

	"github.com/schedlint/schedlint/internal/kube"
	"github.com/schedlint/schedlint/internal/run"
	"github.com/schedlint/schedlint/internal/sim/scenario"
)

// version is set by the linker in a release.
var version string

func currentVersion() string {
	if version != "" {
		return version
	}
	if build, ok := debug.ReadBuildInfo(); ok && build.Main.Version != "" {
		return build.Main.Version
	}
	return "(devel)"
}

func (a *app) printVersion() (run.Verdict, error) {
	_, err := fmt.Fprintf(a.stdout, "schedlint %s (Kubernetes %s to %s; %s %s/%s)\n",
		currentVersion(), kube.Oldest, kube.Newest, runtime.Version(), runtime.GOOS, runtime.GOARCH)
	return run.Clean, err
}

func (a *app) help() (run.Verdict, error) {
	topic := "lint"
	a.isNamed = len(a.operands) > 0
	if a.isNamed {
		topic = a.operands[0]
	}
	c, found := findCommand(topic)
	if !found {
		return run.Incomplete, checkChoice("the command", topic, commandNames())
	}
	a.printHelp(c)
	return run.Clean, nil
}

// printHelp also lists the commands, unless one was named.
func (a *app) printHelp(c command) {
	var text strings.Builder
	called := a.calledAs(c)
	usage := called
	if !a.isNamed {
		usage += " [COMMAND]"
	}
	if len(c.flags) > 0 {
		usage += " [flags]"
	}
	fmt.Fprintf(&text, "Usage: %s\n\n%s\n", strings.TrimSpace(usage+" "+c.operands), c.about)
	if !a.isNamed {
		text.WriteString("\nCommands (lint is the default, and the flags below are its own):\n")
		for _, other := range commands() {
			fmt.Fprintf(&text, "  %-11s%s\n", other.name, other.summary)
		}
	}
	text.WriteString("\nExamples:\n")
	for _, e := range c.examples {
		fmt.Fprintf(&text, "  # %s\n  %s\n", e.purpose, strings.TrimSpace(called+" "+e.args))
	}
	for _, group := range c.flags {
		fmt.Fprintf(&text, "\n%s:\n", group)
		newFlagSet(&flags{}, group).VisitAll(func(flag *pflag.Flag) {
			spelt, purpose := c.describe(flag)
			fmt.Fprintf(&text, "  %-29s%s\n", spelt, purpose)
		})
	}
	fmt.Fprint(a.stdout, text.String())
}

// describe gives a flag as it is typed, with its value, and what it does.
func (c command) describe(flag *pflag.Flag) (spelt, purpose string) {
	spelt = "    --" + flag.Name
	if flag.Shorthand != "" {
		spelt = "-" + flag.Shorthand + ", --" + flag.Name
	}
	purpose = flag.Usage
	if rest, takesValue := strings.CutPrefix(flag.Usage, "`"); takesValue {
		var value string
		value, purpose, _ = strings.Cut(rest, "`")
		// An optional value such as [=all] is attached to its flag.
		if !strings.HasPrefix(value, "[=") {
			spelt += " "
		}
		spelt += value
	}
	if flag.Name == "format" {
		purpose = strings.Join(c.formatNames(), ", ")
	}
	return spelt, strings.TrimSpace(purpose)
}

func scenarioHelp() string {
	var lines strings.Builder
	for _, d := range scenario.Definitions {
		fmt.Fprintf(&lines, "  %-19s%s\n", d.Usage(), d.Summary)
	}
	return lines.String()
}
