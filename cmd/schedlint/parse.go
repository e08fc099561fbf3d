package main

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/schedlint/schedlint/internal/disk"
	"github.com/schedlint/schedlint/internal/terraform"
	"github.com/schedlint/schedlint/internal/text"
)

// invocation is a parsed command line.
type invocation struct {
	command  command
	operands []string
	flags    flags
	// isNamed is unset when the command is lint by default.
	isNamed bool
}

// usageError is a mistake in the command line, which help would have prevented.
type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// parse takes flags anywhere, before the subcommand too. It looks into dir to tell a path from a
// word that could mean something else.
func parse(dir disk.Dir, args []string) (invocation, error) {
	in := invocation{command: lintCommand()}
	set := newFlagSet(&in.flags, allFlagGroups...)
	set.SetOutput(io.Discard)
	err := set.Parse(attachOptionalValues(dir, args))
	in.operands = set.Args()
	mayStartWithCommand := len(in.operands) > 0 && set.ArgsLenAtDash() != 0
	if mayStartWithCommand {
		if named, found := findCommand(in.operands[0]); found {
			in.command = named
			in.operands = in.operands[1:]
			in.isNamed = true
		} else if err == nil {
			err = misspeltCommand(dir, in.operands[0])
		}
	}
	if err != nil {
		return in, in.reword(err)
	}
	if in.flags.help || in.flags.version {
		return in, nil
	}
	if !in.command.takesPaths && len(in.operands) > in.command.maxOperands {
		return in, usagef("unexpected argument %q for %s", in.operands[in.command.maxOperands], in.command.name)
	}
	set.Visit(func(flag *pflag.Flag) { err = errors.Join(err, in.checkFlag(flag)) })
	return in, err
}

// attachOptionalValues lets a flag whose value is optional take the next word
// when that is plainly meant for it, which pflag does not.
func attachOptionalValues(dir disk.Dir, args []string) []string {
	var joined []string
	for i := 0; i < len(args); i++ {
		if args[i] == "--" {
			return append(joined, args[i:]...)
		}
		if i+1 < len(args) && mayBeValueOf(args[i], args[i+1]) && !dir.IsDir(args[i+1]) {
			joined = append(joined, args[i]+"="+args[i+1])
			i++
			continue
		}
		joined = append(joined, args[i])
	}
	return joined
}

func mayBeValueOf(flag, word string) bool {
	switch flag {
	case "--color", "--fix":
		return slices.Contains(flagChoices[strings.TrimPrefix(flag, "--")], word)
	case "--write-baseline":
		return !strings.HasPrefix(word, "-")
	}
	return false
}

// misspeltCommand returns nil for a word that is better taken for a path.
func misspeltCommand(dir disk.Dir, word string) error {
	meant, isNear := text.Closest(word, commandNames())
	if !isNear || looksLikePath(word) || dir.Has(word) {
		return nil
	}
	return usagef("%q is neither a command nor a path; did you mean %s?", word, meant)
}

func looksLikePath(word string) bool { return strings.ContainsAny(word, `./\`) }

// reword makes a usage error of what pflag says, and suggests a flag for an unknown one.
func (in invocation) reword(err error) error {
	unknown, ok := errors.AsType[*pflag.NotExistError](err)
	if !ok {
		return usageError{err}
	}
	// pflag reads a long flag with one dash as a run of short ones.
	word, _, _ := strings.Cut(unknown.GetSpecifiedShortnames(), "=")
	typed := "-" + word
	if word == "" {
		word = unknown.GetSpecifiedName()
		typed = "--" + word
	}
	var names []string
	in.command.flagSet().VisitAll(func(flag *pflag.Flag) { names = append(names, flag.Name) })
	if meant, isNear := text.Closest(word, names); isNear {
		return usagef("unknown flag %s; did you mean --%s?", typed, meant)
	}
	return usagef("unknown flag %s", typed)
}

func (in invocation) checkFlag(flag *pflag.Flag) error {
	if !in.command.takesFlag(flag.Name) {
		var owners []string
		for _, c := range commands() {
			if c.takesFlag(flag.Name) {
				owners = append(owners, c.name)
			}
		}
		return usagef("--%s does not apply to %s, but to %s", flag.Name, in.command.name, strings.Join(owners, ", "))
	}
	isBlank := func(a terraform.Assignment) bool { return a.File == "" && a.Name == "" }
	if flag.Name == "var" && slices.ContainsFunc(in.flags.assignments, isBlank) {
		return usagef("--var takes NAME=VALUE")
	}
	if choices := flagChoices[flag.Name]; choices != nil {
		return checkChoice("--"+flag.Name, flag.Value.String(), choices)
	}
	return nil
}

func checkChoice(subject, value string, choices []string) error {
	if slices.Contains(choices, value) {
		return nil
	}
	if meant, isNear := text.Closest(value, choices); isNear {
		return usagef("%s cannot be %q; did you mean %s?", subject, value, meant)
	}
	return usagef("%s cannot be %q; choose from %s", subject, value, strings.Join(choices, ", "))
}
