package scheduler

import (
	"fmt"

	"github.com/schedlint/schedlint/internal/lists"
)

// Reason is why a filter refuses a node. Each is a bit, so a Reason can also be a
// set of them. The zero Reason accepts the node.
type Reason uint32

// Sets of reasons.
const (
	// Static reasons do not depend on any other pod.
	Static = NotNamed | Unschedulable | Tainted | NotEnforced | NotSelected
	// NoRoom is a lack of resources.
	NoRoom = TooSmall | Full
	// Volumes are the reasons that come from where a volume is.
	Volumes = VolumeElsewhere | NoVolume | NoStorage | VolumeZone
	// Devices are the reasons that come from what a node has, or where a shared claim is.
	Devices = NoSuchDevice | DevicesElsewhere
)

// reasonInfo is what a plugin says of one of its reasons.
type reasonInfo struct {
	reason Reason
	// event has the words that operators know from a Pending pod's events.
	event string
	// clause follows the name of a node, as in "node a-1 is cordoned".
	clause string
	// unresolvable is set if preemption does not try such a node.
	unresolvable bool
}

// first is the lowest bit of a set of reasons.
func (r Reason) first() Reason { return r & -r }

// Clauses says, in words that follow a node's name, what each of the reasons means.
func (r Reason) Clauses() (clauses []string) {
	for _, p := range plugins {
		for _, info := range p.reasons {
			if r&info.reason != 0 && info.clause != "" {
				clauses = append(clauses, info.clause)
			}
		}
	}
	return lists.Union(clauses)
}

// find returns the plugin that gives a reason, and its words for it.
func (set *pluginSet) find(reason Reason) (p *instance, event string) {
	for _, p := range set.all {
		for _, info := range p.reasons {
			if info.reason == reason {
				return p, info.event
			}
		}
	}
	panic(fmt.Sprintf("no plugin lists the reason %b", reason))
}
