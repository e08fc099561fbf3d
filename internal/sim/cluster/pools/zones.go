package pools

import (
	"slices"
	"strconv"
	"strings"

	"github.com/schedlint/schedlint/internal/lists"
)

const (
	// usualZoneCount is assumed of a pool that names no zones, and lenientZoneCount is more than any region has.
	usualZoneCount   = 3
	lenientZoneCount = 64

	guessedZonePrefix = "zone-"
)

// withGuessedZones adds made-up zones up to a count.
func withGuessedZones(known []string, count int) []string {
	zones := slices.Clone(known)
	for number := len(zones) + 1; len(zones) < count; number++ {
		zones = lists.Union(zones, []string{guessedZonePrefix + strconv.Itoa(number)})
	}
	return zones
}

func isGuessedZone(zone string) bool { return strings.HasPrefix(zone, guessedZonePrefix) }

// guessZones is for a pool whose zones are those of subnets that no file shows.
func (r *reader) guessZones(pool, remedy string) (zones []string, known int) {
	zones = r.knownZones()
	count := max(len(zones), usualZoneCount)
	if r.assume(Zones, "%s can use %d zones; %s", pool, count, remedy) {
		count = lenientZoneCount
	}
	return withGuessedZones(zones, count), len(zones)
}

// knownZones lists those of the nodes and the volumes, sorted.
func (r *reader) knownZones() []string {
	zones := slices.Clone(r.in.VolumeZones)
	for i := range r.Machines {
		if zone := r.Machines[i].Zone(); zone != "" {
			zones = append(zones, zone)
		}
	}
	slices.Sort(zones)
	return slices.Compact(zones)
}
