package scenario

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/sim/scheduler"
	"github.com/schedlint/schedlint/internal/text"
)

// Then joins the events of a chain into its name.
const Then = " --then "

// PlayNamed plays events one after another, and returns the name of the whole. Each
// is read at its time, so it may name a node that an earlier one has added.
func (s *Simulation) PlayNamed(names ...string) (string, error) {
	var played []string
	for i, name := range names {
		event, err := s.parse(name)
		if err == nil && i > 0 && (event.Kind == Applied || event.Kind == Change) {
			err = fmt.Errorf("the scenario %s comes first, and cannot follow --then", event.Kind)
		}
		if err != nil {
			return "", err
		}
		s.Play(event)
		played = append(played, event.String())
	}
	return strings.Join(played, Then), nil
}

// parse reads a scenario's name, and checks that its targets exist.
func (s *Simulation) parse(name string) (Event, error) {
	kind, list, hasTarget := strings.Cut(name, "=")
	d := Kind(kind).Definition()
	switch {
	case name == "":
		return Event{Kind: Applied}, nil
	case d.Kind == "":
		var kinds, usages []string
		for _, d := range Definitions {
			kinds, usages = append(kinds, string(d.Kind)), append(usages, d.Usage())
		}
		return Event{}, unknown("scenario", kind, kinds, usages)
	case d.Kind == Change && s.Cluster.Change == nil:
		return Event{}, errors.New("the scenario change needs --base, and comes first")
	case d.Scope == "" && hasTarget:
		return Event{}, fmt.Errorf("the scenario %s takes no target", kind)
	case d.Scope == "":
		return Event{Kind: d.Kind}, nil
	}
	var targets []string
	for target := range strings.SplitSeq(list, ",") {
		target = strings.TrimSpace(target)
		if err := s.checkTarget(d, target); err != nil {
			return Event{}, err
		}
		if !slices.Contains(targets, target) {
			targets = append(targets, target)
		}
	}
	return Event{d.Kind, strings.Join(targets, ",")}, nil
}

func (s *Simulation) checkTarget(d Definition, target string) error {
	switch known := s.targets(d.Scope, d.reaches); {
	case slices.Contains(known, target):
		return nil
	case slices.Contains(s.targets(d.Scope, func(n *scheduler.Node) bool { return !n.Added || n.State() != scheduler.Absent }), target):
		return fmt.Errorf("%s=%s cannot be played: that %s is lost already", d.Kind, target, d.Scope)
	case len(known) == 0:
		return fmt.Errorf("the scenario %s needs a %s, and the inventory has none", d.Kind, d.Scope)
	case target == "":
		return fmt.Errorf("the scenario %s needs a %s, as in %[1]s=%[3]s", d.Kind, d.Scope, known[0])
	default:
		return unknown(d.Scope, target, known, known)
	}
}

func unknown(noun, word string, known, shown []string) error {
	// People leave out a long name's region or domain.
	partial := slices.DeleteFunc(slices.Clone(known), func(name string) bool {
		return word == "" || !strings.HasPrefix(name, word) && !strings.HasSuffix(name, word)
	})
	meant, near := text.Closest(word, known)
	near = near && len(word) > 1
	if len(partial) == 1 {
		meant, near = partial[0], true
	}
	if near {
		return fmt.Errorf(
			"unknown %s %q; did you mean %s? The %[1]ss are %[4]s",
			noun,
			word,
			meant,
			text.Some(shown, 12),
		)
	}
	return fmt.Errorf("unknown %s %q; the %[1]ss are %[3]s", noun, word, text.Some(shown, 30))
}
