package main

import (
	"embed"
	"fmt"
	"strings"

	"github.com/spf13/pflag"

	"github.com/schedlint/schedlint/internal/kube"
	"github.com/schedlint/schedlint/internal/run"
	"github.com/schedlint/schedlint/internal/sim/scenario"
)

// completeCommand is what the scripts call with the words typed so far. It
// answers as kubectl expects of a plugin: a candidate and its description on
// each line, then :0 if file names would do too, else :4.
const completeCommand = "__complete"

//go:embed completions
var completionScripts embed.FS

func shells() []string { return []string{"bash", "zsh", "fish"} }

func (a *app) completion() (run.Verdict, error) {
	if len(a.operands) == 0 {
		return run.Incomplete, usagef("name a shell: %s", strings.Join(shells(), ", "))
	}
	if err := checkChoice("the shell", a.operands[0], shells()); err != nil {
		return run.Incomplete, err
	}
	script, err := completionScripts.ReadFile("completions/schedlint." + a.operands[0])
	if err == nil {
		_, err = a.stdout.Write(script)
	}
	return run.Clean, err
}

func (a *app) complete(words []string) {
	if len(words) == 0 {
		words = []string{""}
	}
	before := words[:len(words)-1]
	word := words[len(words)-1]
	// A line that is half typed need not parse; what does is enough.
	a.invocation, _ = parse(before)
	candidates, files := a.candidates(before, word)
	for _, candidate := range candidates {
		if strings.HasPrefix(candidate, word) {
			fmt.Fprintln(a.stdout, candidate)
		}
	}
	if files {
		fmt.Fprintln(a.stdout, ":0")
	} else {
		fmt.Fprintln(a.stdout, ":4")
	}
}

func (in invocation) candidates(before []string, word string) (candidates []string, files bool) {
	set := in.command.flagSet()
	if name, value, found := strings.Cut(word, "="); found && lookUp(set, name) != nil {
		return in.valueCandidates(lookUp(set, name), name+"=", value)
	}
	if len(before) > 0 && !strings.HasPrefix(word, "-") {
		if flag := lookUp(set, before[len(before)-1]); flag != nil && (flag.NoOptDefVal == "" || flag.Name == "color") {
			return in.valueCandidates(flag, "", word)
		}
	}
	switch {
	case strings.HasPrefix(word, "-"):
		set.VisitAll(func(flag *pflag.Flag) {
			_, purpose := in.command.describe(flag)
			candidates = append(candidates, "--"+flag.Name+"\t"+purpose)
		})
		return candidates, false
	case !in.named && len(in.operands) == 0:
		for _, c := range commands() {
			candidates = append(candidates, c.name+"\t"+c.summary)
		}
		return candidates, true
	case in.command.choices != nil && len(in.operands) == 0:
		return in.command.choices(), false
	}
	return nil, in.command.most == anyNumber || len(in.operands) < in.command.most
}

func lookUp(set *pflag.FlagSet, word string) *pflag.Flag {
	if name, long := strings.CutPrefix(word, "--"); long {
		return set.Lookup(name)
	}
	if len(word) == 2 && word[0] == '-' {
		return set.ShorthandLookup(word[1:])
	}
	return nil
}

func (in invocation) valueCandidates(flag *pflag.Flag, prefix, typed string) (candidates []string, files bool) {
	// In a list, only what follows the last comma is completed.
	prefix += typed[:strings.LastIndex(typed, ",")+1]
	for _, value := range in.flagValues(flag.Name) {
		candidates = append(candidates, prefix+value)
	}
	return candidates, strings.Contains(flag.Usage, "FILE") || strings.Contains(flag.Usage, "GLOB")
}

func (in invocation) flagValues(name string) []string {
	switch name {
	case "format":
		return in.command.formatNames()
	case "enable", "disable":
		return run.RuleIDs()
	case "scenario", "then":
		var names []string
		for _, d := range scenario.Definitions {
			names = append(names, strings.TrimSuffix(d.Usage(), strings.ToUpper(d.Scope)))
		}
		return names
	case "env":
		if given, err := (&app{invocation: in}).input(nil); err == nil {
			return given.Config.EnvironmentNames()
		}
	case "kube-version":
		var releases []string
		for release := kube.Oldest; release <= kube.Newest; release++ {
			releases = append(releases, release.String())
		}
		return releases
	}
	return flagChoices(name)
}
