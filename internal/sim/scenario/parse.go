package scenario

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/lists"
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
		event, err := s.parseEvent(name)
		if err != nil {
			return "", err
		}
		if event.Kind.IsStart() && i > 0 {
			return "", fmt.Errorf("the scenario %s comes first, and cannot follow --then", event.Kind)
		}
		s.Play(event)
		played = append(played, event.String())
	}
	return strings.Join(played, Then), nil
}

// parseEvent reads a scenario's name, and checks that its targets exist.
func (s *Simulation) parseEvent(name string) (Event, error) {
	kind, list, hasTarget := strings.Cut(name, "=")
	d := Kind(kind).Definition()
	switch {
	case name == "":
		return Event{Kind: Applied}, nil
	case d.Kind == "":
		return Event{}, unknownKindError(kind)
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
		targets = append(targets, target)
	}
	return Event{Kind: d.Kind, Target: strings.Join(lists.Union(targets), ",")}, nil
}

func (s *Simulation) checkTarget(d Definition, target string) error {
	known := s.targets(d.Scope, d.canAffect)
	if slices.Contains(known, target) {
		return nil
	}
	// An added node that is Absent may be a spare that never joined.
	hasExisted := func(node *scheduler.Node) bool { return !node.Added || node.State() != scheduler.Absent }
	switch {
	case slices.Contains(s.targets(d.Scope, hasExisted), target):
		return fmt.Errorf("%s=%s cannot be played: that %s has already failed or been removed", d.Kind, target, d.Scope)
	case len(known) == 0:
		return fmt.Errorf("the scenario %s needs a %s, and the inventory has none", d.Kind, d.Scope)
	case target == "":
		return fmt.Errorf("the scenario %s needs a %s, as in %[1]s=%[3]s", d.Kind, d.Scope, known[0])
	}
	return unknownError(d.Scope, target, known, known)
}

func unknownKindError(kind string) error {
	var kinds, usages []string
	for _, d := range Definitions {
		kinds = append(kinds, string(d.Kind))
		usages = append(usages, d.Usage())
	}
	return unknownError("scenario", kind, kinds, usages)
}

// unknownError suggests one of the known words, and lists them as they are shown.
func unknownError(noun, word string, known, shown []string) error {
	if meant, ok := suggest(word, known); ok {
		const format = "unknown %s %q; did you mean %s? The %[1]ss are %[4]s"
		return fmt.Errorf(format, noun, word, meant, text.Some(shown, 12))
	}
	return fmt.Errorf("unknown %s %q; the %[1]ss are %[3]s", noun, word, text.Some(shown, 30))
}

func suggest(word string, known []string) (meant string, ok bool) {
	// People leave out a long name's region or domain.
	longer := lists.Filter(known, func(name string) bool {
		return strings.HasPrefix(name, word) || strings.HasSuffix(name, word)
	})
	if word != "" && len(longer) == 1 {
		return longer[0], true
	}
	meant, isNear := text.Closest(word, known)
	return meant, isNear && len(word) > 1
}
