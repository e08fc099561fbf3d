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

// completeCommand is what the scripts call with the words typed so far. It answers as kubectl
// expects of a plugin: a candidate and its description on each line, and then a directive.
const completeCommand = "__complete"

// The directives say whether the shell should offer file names too.
const (
	withFiles    = ":0"
	withoutFiles = ":4"
)

//go:embed completions
var completionScripts embed.FS

func shells() []string { return []string{"bash", "zsh", "fish"} }

// completion prints the script for a shell.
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

// complete prints the candidates for the last of some words.
func (a *app) complete(words []string) {
	if len(words) == 0 {
		words = []string{""}
	}
	before := words[:len(words)-1]
	word := words[len(words)-1]
	// A line that is half typed need not parse; what does is enough.
	a.invocation, _ = parse(a.dir, before)
	candidates, offersFiles := a.candidates(before, word)
	for _, candidate := range candidates {
		if strings.HasPrefix(candidate, word) {
			fmt.Fprintln(a.stdout, candidate)
		}
	}
	if offersFiles {
		fmt.Fprintln(a.stdout, withFiles)
	} else {
		fmt.Fprintln(a.stdout, withoutFiles)
	}
}

func (a *app) candidates(before []string, word string) (candidates []string, offersFiles bool) {
	set := a.command.flagSet()
	if name, value, hasValue := strings.Cut(word, "="); hasValue {
		if flag := lookUp(set, name); flag != nil {
			return a.valueCandidates(flag, name+"=", value)
		}
	}
	if strings.HasPrefix(word, "-") {
		set.VisitAll(func(flag *pflag.Flag) {
			_, purpose := a.command.describe(flag)
			candidates = append(candidates, "--"+flag.Name+"\t"+purpose)
		})
		return candidates, false
	}
	if len(before) > 0 {
		if flag := lookUp(set, before[len(before)-1]); flag != nil && awaitsValue(flag) {
			return a.valueCandidates(flag, "", word)
		}
	}
	return a.operandCandidates()
}

// awaitsValue is also true of --color, whose value is optional but usually given.
func awaitsValue(flag *pflag.Flag) bool { return flag.NoOptDefVal == "" || flag.Name == "color" }

func (a *app) operandCandidates() (candidates []string, offersFiles bool) {
	isFirst := len(a.operands) == 0
	switch {
	case isFirst && !a.isNamed:
		for _, c := range commands() {
			candidates = append(candidates, c.name+"\t"+c.summary)
		}
		return candidates, true
	case isFirst && a.command.choices != nil:
		return a.command.choices(), false
	}
	return nil, a.command.takesPaths || len(a.operands) < a.command.maxOperands
}

// lookUp returns nil unless a word is a flag, long or short.
func lookUp(set *pflag.FlagSet, word string) *pflag.Flag {
	if name, isLong := strings.CutPrefix(word, "--"); isLong {
		return set.Lookup(name)
	}
	if len(word) == 2 && word[0] == '-' {
		return set.ShorthandLookup(word[1:])
	}
	return nil
}

func (a *app) valueCandidates(flag *pflag.Flag, prefix, typed string) (candidates []string, offersFiles bool) {
	// In a list, only what follows the last comma is completed.
	prefix += typed[:strings.LastIndex(typed, ",")+1]
	for _, value := range a.flagValues(flag.Name) {
		candidates = append(candidates, prefix+value)
	}
	takes := func(value string) bool { return strings.Contains(flag.Usage, value) }
	return candidates, takes("FILE") || takes("PATH") || takes("GLOB")
}

func (a *app) flagValues(name string) (values []string) {
	switch name {
	case "format":
		return a.command.formatNames()
	case "enable", "disable":
		return run.RuleIDs()
	case "scenario", "then":
		for _, d := range scenario.Definitions {
			values = append(values, strings.TrimSuffix(d.Usage(), strings.ToUpper(d.Scope)))
		}
		return values
	case "env":
		in, err := a.input(nil)
		if err != nil {
			return nil
		}
		return in.Config.EnvironmentNames()
	case "kube-version":
		for version := kube.Oldest; version <= kube.Newest; version++ {
			values = append(values, version.String())
		}
		return values
	}
	return flagChoices[name]
}
