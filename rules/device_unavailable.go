package rules

import (
	"fmt"
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/sim/analysis"
	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/cluster/devices"
	"github.com/schedlint/schedlint/internal/text"
)

var deviceUnavailable = rule{
	id:             "device-unavailable",
	summary:        "No node can give the pods the devices that their resource claims ask for.",
	severities:     errorOrWarning,
	needsInventory: true,
	explanation: `
		A claim is met on one node, by devices that pass the selectors of both the DeviceClass and the request, and
		that meet the claim's constraints. A selector that reads an attribute which a device lacks does not pass that
		device over: it fails, and the scheduler then gives the pod no node at all.

		The pods that name one ResourceClaim share its devices, and so must run where those are. The claim stays there
		until the last of them is gone, even if that one is Terminating on a dead node.

		Devices that exist and are taken are reported by 'insufficient-capacity'. The inventory must list the
		devices, as ResourceSlices or under a pool's 'devices'.`,
	example: example{
		inventory: gpuNodes,
		documents: documents{oneGPU + `
            selectors:
              - cel: {expression: 'device.attributes["gpu.example.com"].model == "h100"'} #-
              - cel: {expression: 'device.attributes["gpu.example.com"].model == "a100"'} #+`, app{pod: claimsGPU}},
	},
	explains: explainers{
		analysis.NoSuchDevice:     explainNoSuchDevice,
		analysis.DevicesElsewhere: explainDevicesElsewhere,
		analysis.AllocationFails:  explainFailedAllocation,
	},
	word: wordUnavailableDevice,
}

// wordUnavailableDevice stands on a selector that fails, if the unit has it. The finding stays the workload's.
func wordUnavailableDevice(p *pass, f *analysis.Fault) draft {
	d := wordPending(p, f)
	if failure := f.Cause().Failure; failure != nil && slices.Contains(p.Objects, failure.Selector.Object) {
		d.subject = f.Workload.Object
		d.at, d.related[0] = d.related[0], d.at
		d.related[0].label = "the claim"
	}
	return d
}

func explainNoSuchDevice(_ *pass, c pendingCause) draft {
	d := claimDraft(c)
	switch {
	case c.Request == nil:
		d.message = fmt.Sprintf("no eligible node has devices that meet all of %s at once", claimText(c.Claim))
		d.remedy = "relax its constraints, tolerate the devices' taints, or add nodes with such devices"
	case c.Free == 0:
		d.message = fmt.Sprintf("%s, and no eligible node has such a device", deviceClause(c))
		d.remedy = "correct its selectors, or let it use nodes that have such devices"
	default:
		d.message = fmt.Sprintf("%s, and no eligible node has more than %d", deviceClause(c), c.Free)
		d.remedy = "ask for fewer devices, or add a node that has more"
	}
	return d
}

// explainDevicesTaken belongs to insufficient-capacity.
func explainDevicesTaken(_ *pass, c pendingCause) draft {
	d := claimDraft(c)
	d.remedy = "add a node with such devices"
	switch {
	case c.Bound != nil:
		d.related = slices.Insert(d.related, 0, d.at)
		d.at = replicasOf(c.Workload)
		d.message = deviceClause(c) + ", and " + roomText(c.Bound.Nodes, c.Bound.MaxPods)
	case c.Request != nil && c.Free > 0:
		d.message = fmt.Sprintf("%s, and no eligible node has more than %d free", deviceClause(c), c.Free)
	default:
		d.message = deviceClause(c) + ", and other pods have the devices that would do"
	}
	outranks := func(other *cluster.Workload) bool { return c.Workload.Pod.Outranks(other.Pod) }
	if slices.ContainsFunc(c.Others, outranks) {
		d.message += "; no pod is preempted for a device"
	}
	d.related = append(d.related, namesOf(c.Others, "has devices there")...)
	return d
}

func explainDevicesElsewhere(_ *pass, c pendingCause) draft {
	d := claimDraft(c)
	where := "that no eligible node can reach"
	if c.Node != nil {
		where = "on node " + c.Node.Name + ", which cannot take the pod"
	}
	d.message = fmt.Sprintf("it shares %s, whose devices are %s, and stay there while any pod has the claim",
		c.Claim.Shared, where)
	d.remedy = "give each pod a claim of its own with a ResourceClaimTemplate"
	return d
}

func explainFailedAllocation(_ *pass, c pendingCause) draft {
	d := claimDraft(c)
	if c.Failure == nil {
		d.message = fmt.Sprintf("the scheduler cannot allocate %s: %s", claimText(c.Claim), c.Clause)
		d.remedy = "let the claim ask for less, or share it among fewer pods"
		return d
	}
	selector := c.Failure.Selector
	d.related = []fieldRef{inObject(selector.Object, selector.Field, "the selector")}
	d.message = fmt.Sprintf("a selector of %s fails on device %s of node %s (%s), which keeps the pod off every node",
		selector.Object.Ref, c.Failure.Device, c.Node.Name, c.Failure.Err)
	d.remedy = "correct the name, or test for the attribute with has() before reading it"
	return d
}

// claimDraft stands where the pod asks for a claim, and points at the request that fails.
func claimDraft(c pendingCause) draft {
	claim := c.Claim
	if claim.Resource != "" {
		return draft{at: requestOf(c.Workload, claim.Resource)}
	}
	request := inObject(claim.Object, nameField, "")
	if c.Request != nil {
		request = inObject(claim.Object, c.Request[0].Field, "the request")
	}
	return draft{at: inPod(c.Workload, claim.PodField, ""), related: []fieldRef{request}}
}

func claimText(claim *devices.Claim) string {
	if claim.Resource != "" {
		return "its request for " + string(claim.Resource)
	}
	return claim.Object.Ref.String()
}

// deviceClause writes "each pod claims 2 devices of class gpu".
func deviceClause(c pendingCause) string {
	subject := "each pod"
	if c.isOnePod || c.Claim.IsShared() {
		subject = "it"
	}
	if c.Request == nil {
		return subject + " needs the devices of " + claimText(c.Claim)
	}
	var choices []string
	for _, option := range c.Request {
		count := text.Count(option.Count, "matching device")
		if option.Count == 0 {
			count = "all matching devices"
		}
		choices = append(choices, count+" of class "+option.Class)
	}
	return subject + " claims " + strings.Join(lists.Union(choices), " or ")
}
