
const tierName = (tier) => tier.class || "no class";

// A pod preempts only pods of a strictly lower value. Never stops it from
// preempting, and does nothing to protect it.
const canPreempt = (tier, victim) => tier.preempts && tier.value > victim.value;

function rung(tier, tiers) {
  const workloads = [...new Map((tier.workloads ?? []).map((object) => [objectKey(object), object]))].flatMap(([key, object]) => scene.unit.parts.get(key) ?? object);
  const names = (matches) => some(tiers.filter(matches).map(tierName), 4);
  const victims = names((other) => canPreempt(tier, other));
  const preemptors = names((other) => canPreempt(other, tier));
  const chip = (workload) => {
    const preempted = scene.workloads.get(keyOf(workload))?.preempted;
    return workloadChip(workload, "ladder", "", preempted > 0 && el("b", null, `${number(preempted)} preempted`));
  };
  const relation = (verb, others) => el("p", null, el("span.muted", null, verb + " "), others || "none");
  return el(
    "li.rung" + flag("never", !tier.preempts) + flag("selected", workloads.some((workload) => keyOf(workload) === view.workload)),
    null,
    el("span.value", null, number(tier.value)),
    el("h3", null, tierName(tier), " ", !tier.preempts && badge("quiet", "never preempts"), " ", tier.globalDefault && badge("note", "default")),
    el("div.chips", null, workloads.length > 0 ? capped(workloads, 10, chip) : el("span.muted", null, "unused")),
    el("div", null, relation("↓ can preempt", victims), relation("↑ can be preempted by", preemptors)),
  );
}

function drawLadder() {
  const tiers = scene.unit.tiers ?? [];
  const empty = el("li.rung.muted", null, "No priorities.");
  fill(byId("ladder"), tiers.length > 0 ? tiers.map((tier) => rung(tier, tiers)) : empty);
}
