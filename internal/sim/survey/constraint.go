package survey

import "cmp"

// Constraint names, in a few words, what holds the pod back.
func (d *Diagnosis) Constraint() string {
	switch d.Cause {
	case NoNodeMatches:
		return "node selection"
	case Tainted:
		return "taint " + d.Taint.ToString()
	case Closed:
		return "cordoned or lost nodes"
	case VolumeElsewhere, ClaimInUse:
		return "claim " + d.Mount.Ref.Name
	case KeyMissing:
		return "no node has the label " + d.Key
	case TooLarge:
		return string(d.Resource) + " of a single node"
	case NoRoom:
		return cmp.Or(string(d.Resource), "nodes")
	case PortTaken:
		return "host port " + d.Port.String()
	case OwnAntiAffinity, CatchesOthers, Avoids, Repelled:
		return "anti-affinity on " + d.Term.Key()
	case NoPartner:
		return "affinity on " + d.Term.Key()
	case TooFewDomains:
		return "minDomains on " + d.Spread.Key()
	case UnusableDomain:
		return "spread on " + d.Spread.Key() + ", which counts the unusable " + d.Domain
	case Skewed:
		return "spread on " + d.Spread.Key()
	case Mixed:
	}
	return "several constraints together"
}
