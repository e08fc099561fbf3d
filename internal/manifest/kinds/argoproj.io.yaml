# Argo Workflows, read from workflowpod.go of argoproj/argo-workflows. How many steps run at once is not known.
- kind: [WorkflowTemplate, ClusterWorkflowTemplate]
  consulted: true

- kind: [Workflow, CronWorkflow, WorkflowTemplate, ClusterWorkflowTemplate]
  let:
    own: "=self.kind == 'CronWorkflow' ? spec.workflowSpec : spec"
    reference: =own.workflowTemplateRef
    referredKind: "=reference.clusterScope == true ? 'ClusterWorkflowTemplate' : 'WorkflowTemplate'"
    referred: "=reference == null ? null : cluster.find(referredKind + '.argoproj.io', reference.name).spec"
    workflow:
      merge: [=referred, =own]
    # Whoever uses a template may add tolerations.
    anyTaint:
      if: =self.kind.endsWith('Template')
      then: [{operator: Exists}]
  unknown:
    if: =reference != null && referred == null
    then: ='its steps are those of ' + referredKind + ' ' + first(reference.name, '') + ', which is not defined'
  pods:
    - each: =workflow.templates
      if: =has(item.container) || has(item.script) || has(item.containerSet)
      let:
        step:
          merge: [=workflow.templateDefaults, =item]
        caller: >-
          =first(workflow.templates.filter(t, t.dag.tasks.exists(task, task.template == item.name) ||
          t.steps.exists(group, group.exists(s, s.template == item.name))))
      part: =item.name
      controller: Job
      onDemand: true
      template:
        metadata:
          merge: [=workflow.podMetadata, =step.metadata]
          labels: {workflows.argoproj.io/workflow: =name}
        spec:
          merge:
            # These replace each other, and are never merged.
            - nodeSelector: =first(step.nodeSelector, caller.nodeSelector, workflow.nodeSelector)
              affinity: =first(step.affinity, caller.affinity, workflow.affinity)
              tolerations: =first(step.tolerations, caller.tolerations, workflow.tolerations, anyTaint)
              priorityClassName: =first(step.priorityClassName, workflow.podPriorityClassName)
              schedulerName: =first(step.schedulerName, workflow.schedulerName)
              initContainers: =step.initContainers
              containers:
                - if: =!has(item.containerSet)
                  name: main
                  resources: "=has(item.script) ? step.script.resources : step.container.resources"
                - =item.containerSet.containers
                - =step.sidecars
            - =workflow.yaml('podSpecPatch')
            - =step.yaml('podSpecPatch')
