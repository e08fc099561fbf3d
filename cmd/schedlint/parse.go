package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/schedlint/schedlint/internal/text"
)

// invocation is a parsed command line.
type invocation struct {
	command  command
	operands []string
	flags    flags
	// named is unset when the command is lint by default.
	named bool
}

// usageError is a mistake in the command line, which help would have prevented.
type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// parse takes flags anywhere, before the subcommand too.
func parse(args []string) (invocation, error) {
	in := invocation{command: lintCommand()}
	set := everyFlag(&in.flags)
	set.SetOutput(io.Discard)
	err := set.Parse(attachOptionalValues(args))
	in.operands = set.Args()
	if len(in.operands) > 0 && set.ArgsLenAtDash() != 0 {
		if named := findCommand(in.operands[0]); named.name != "" {
			in.command = named
			in.operands = in.operands[1:]
			in.named = true
		} else if err == nil {
			err = misspeltCommand(in.operands[0])
		}
	}
	if err != nil {
		return in, in.reword(err)
	}
	if in.flags.help || in.flags.version {
		return in, nil
	}
	if most := in.command.most; most != anyNumber && len(in.operands) > most {
		return in, usagef("unexpected argument %q for %s", in.operands[most], in.command.name)
	}
	set.Visit(func(flag *pflag.Flag) { err = errors.Join(err, in.checkFlag(flag)) })
	return in, err
}

// attachOptionalValues lets a flag whose value is optional take the next word
// when that is plainly meant for it, which pflag does not.
func attachOptionalValues(args []string) []string {
	var joined []string
	for i := 0; i < len(args); i++ {
		if args[i] == "--" {
			return append(joined, args[i:]...)
		}
		if i+1 < len(args) && takesAsValue(args[i], args[i+1]) {
			joined = append(joined, args[i]+"="+args[i+1])
			i++
			continue
		}
		joined = append(joined, args[i])
	}
	return joined
}

func takesAsValue(flag, word string) bool {
	switch flag {
	case "--color", "--fix":
		return slices.Contains(flagChoices(flag[2:]), word) && !isFolder(word)
	case "--write-baseline":
		return !strings.HasPrefix(word, "-") && !isFolder(word)
	}
	return false
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// misspeltCommand returns nil for a word that is better taken for a path.
func misspeltCommand(word string) error {
	meant, near := text.Closest(word, commandNames())
	if _, err := os.Lstat(word); near && err != nil && !strings.ContainsAny(word, `./\`) {
		return usagef("%q is neither a command nor a path; did you mean %s?", word, meant)
	}
	return nil
}

func (c command) flagSet() *pflag.FlagSet {
	return newFlagSet(&flags{}, append(slices.Clone(c.flags), generalFlags)...)
}

func (in invocation) reword(err error) error {
	unknown, ok := errors.AsType[*pflag.NotExistError](err)
	if !ok {
		return usageError{err}
	}
	// A long flag with one dash is read as a run of short ones.
	word, _, _ := strings.Cut(unknown.GetSpecifiedShortnames(), "=")
	typed := "-" + word
	if word == "" {
		word = unknown.GetSpecifiedName()
		typed = "--" + word
	}
	var names []string
	in.command.flagSet().VisitAll(func(flag *pflag.Flag) { names = append(names, flag.Name) })
	if meant, near := text.Closest(word, names); near {
		return usagef("unknown flag %s; did you mean --%s?", typed, meant)
	}
	return usagef("unknown flag %s", typed)
}

func (in invocation) checkFlag(flag *pflag.Flag) error {
	if in.command.flagSet().Lookup(flag.Name) == nil {
		var owners []string
		for _, c := range commands() {
			if c.flagSet().Lookup(flag.Name) != nil {
				owners = append(owners, c.name)
			}
		}
		return usagef("--%s does not apply to %s, but to %s", flag.Name, in.command.name, strings.Join(owners, ", "))
	}
	if choices := flagChoices(flag.Name); choices != nil {
		return checkChoice("--"+flag.Name, flag.Value.String(), choices)
	}
	return nil
}

func checkChoice(subject, value string, choices []string) error {
	if slices.Contains(choices, value) {
		return nil
	}
	if meant, near := text.Closest(value, choices); near {
		return usagef("%s cannot be %q; did you mean %s?", subject, value, meant)
	}
	return usagef("%s cannot be %q; choose from %s", subject, value, strings.Join(choices, ", "))
}
