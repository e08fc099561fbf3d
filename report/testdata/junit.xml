<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="schedlint" tests="7" failures="3" errors="0" skipped="3">
  <testsuite name="schedlint" tests="7" failures="3" errors="0" skipped="3">
    <testcase classname="anti-affinity-exceeds-domains" name="Deployment shop/web in deploy" file="deploy/web.yaml" line="7">
      <failure type="error" message="2 of 5 pods of Deployment shop/web will stay Pending">2 of 5 pods of Deployment shop/web will stay Pending&#xA;deploy/web.yaml:7:3: 5 replicas&#xA;deploy/web.yaml:19:11: at most one on each node&#xA;unit: deploy&#xA;scheduler: 0/4 nodes are available: 1 node(s) had untolerated taint(s), 3 node(s) didn&#39;t match pod anti-affinity rules.&#xA;fix: run at most 3 replicas</failure>
    </testcase>
    <testcase classname="budget-blocks-drain" name="PodDisruptionBudget shop/cart in deploy" file="policy/cart.yaml" line="106">
      <failure type="warning" message="PodDisruptionBudget shop/cart never allows an eviction">PodDisruptionBudget shop/cart never allows an eviction&#xA;policy/cart.yaml:106:3: 2 must stay&#xA;deploy/cart.yaml:8:3: 2 replicas&#xA;Pod shop/debug&#xA;scenario: drain of any of general-2, general-3&#xA;units: deploy, overlays/prod&#xA;fix: use maxUnavailable: 1&#xA;verified fix: allow one eviction&#xA;trade-off: one pod may be down&#xA;new warning: one pod serves during a drain</failure>
    </testcase>
    <testcase classname="priority-tiers-collide" name="PriorityClass batch in chart" file="chart/templates/classes.yaml" line="1">
      <failure type="note" message="PriorityClass batch has the value of PriorityClass jobs">PriorityClass batch has the value of PriorityClass jobs&#xA;chart/templates/classes.yaml:1:1: the same value&#xA;unit: chart&#xA;fix: merge them</failure>
    </testcase>
    <testcase classname="not-checked" name="volumes of a class that is not defined">
      <skipped message="volumes of a class that is not defined">volumes of a class that is not defined</skipped>
    </testcase>
    <testcase classname="not-checked" name="flux/a.yaml, flux/b.yaml: the chart is remote">
      <skipped message="flux/a.yaml, flux/b.yaml: the chart is remote">flux/a.yaml, flux/b.yaml: the chart is remote</skipped>
    </testcase>
    <testcase classname="not-checked" name="Deployment shop/ml: another scheduler places it">
      <skipped message="Deployment shop/ml: another scheduler places it">Deployment shop/ml: another scheduler places it</skipped>
    </testcase>
    <testcase classname="schedlint" name="summary">
      <system-out>Checked 4 workloads among 12 objects in 3 units, through 17 scenarios.&#xA;autoscaling would add 1 node to pool general</system-out>
    </testcase>
  </testsuite>
</testsuites>
