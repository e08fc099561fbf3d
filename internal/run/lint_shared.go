package run

import (
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/finding/fingerprint"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/rules"
)

// mostSets bounds the sets that are checked, since each costs as much as all its units.
const mostSets = 24

// seenAlone holds how grave each finding is that a unit has by itself. It is safe for concurrent use.
type seenAlone struct {
	mutex    sync.Mutex
	findings map[fingerprint.Identity]finding.Severity
}

// faultOf leaves out the namespace too, which joining may have changed, and keeps the file instead.
func faultOf(f *finding.Finding) fingerprint.Identity {
	id := keyOf(*f)
	id.Object.Namespace = ""
	id.Path = f.Location.Path
	return id
}

func (s *seenAlone) add(f *finding.Finding) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if id := faultOf(f); !s.covers(f) {
		s.findings[id] = f.Severity
	}
}

// covers may only be asked once all have been added.
func (s *seenAlone) covers(f *finding.Finding) bool {
	severity, seen := s.findings[faultOf(f)]
	return seen && severity.AtLeast(f.Severity)
}

// joinedUnits gives the sets of several units as one unit each, the largest first.
func (l *linter) joinedUnits() (joined []*manifest.Unit, skipped []finding.Skipped) {
	sets := slices.DeleteFunc(l.share(), func(set sharedSet) bool { return set.joined == nil || !set.makesPods() })
	slices.SortStableFunc(sets, func(a, b sharedSet) int { return len(b.Units) - len(a.Units) })
	checked := map[*manifest.Unit]bool{}
	for i, set := range sets {
		if i < mostSets {
			joined = append(joined, set.joined)
		}
		for _, unit := range set.Units {
			if i >= mostSets && !checked[unit] {
				reason := fmt.Sprintf(
					"it was checked alone, and not beside the other units, as they make more than %d combinations; an environment in the config says which run",
					mostSets,
				)
				skipped = append(skipped, finding.Skipped{Path: unit.Name(), Reason: reason})
			}
			checked[unit] = true
		}
	}
	return joined, skipped
}

// checkShared adds what shows only when units share their nodes. Alone has their own findings.
func (l *linter) checkShared(s *sieve, alone *seenAlone, used map[ignoreID]bool) {
	joined, skipped := l.joinedUnits()
	l.checkJoinedBases(joined)
	checked := l.checkEach(
		joined,
		"Checking the units together",
		s,
		func(f *finding.Finding) bool { return !alone.covers(f) },
	)
	out := &l.result.Report
	out.Skipped = append(out.Skipped, skipped...)
	l.joined = joined
	for i, c := range checked {
		if c.err != nil {
			out.Findings = append(out.Findings, failure(joined[i], c.err))
		}
		// The units have told of their own workloads, changes and gaps.
		l.gather(joined[i], rules.Result{Findings: c.Findings, Scenarios: c.Scenarios, Remarks: c.Remarks})
		maps.Copy(used, c.ignores.used)
	}
}

// checkJoinedBases notes what the joined units had in the base. Those findings are not
// counted when they are gone, as most of them are the units' own.
func (l *linter) checkJoinedBases(joined []*manifest.Unit) {
	var changed []*manifest.Unit
	for _, unit := range joined {
		if before := l.before(unit); before != nil {
			changed = append(changed, before)
		}
	}
	if len(changed) == 0 {
		return
	}
	l.checkInBase(l.compared, changed)
	for _, unit := range changed {
		for _, like := range l.compared.ofUnit[unit] {
			for _, e := range like {
				e.visible = false
			}
		}
	}
}
