# KubeRay. The pods of ray-project/kuberay are recorded in the tests.
- kind: [RayCluster, RayJob, RayService]
  let:
    ray: "=self.kind == 'RayCluster' ? spec : size(spec.clusterSelector) > 0 ? null : first(spec.rayClusterSpec, spec.rayClusterConfig)"
    isAutoscaled: =ray.enableInTreeAutoscaling == true
    common:
      merge:
        - controller: "=self.kind == 'RayJob' ? 'Job' : 'ReplicaSet'"
        # An upgrade starts a second cluster beside the first.
        - if: =first(spec.upgradeStrategy.type, 'NewCluster') == 'NewCluster' && self.kind == 'RayService'
          controller: Deployment
          keepsStable: true
        # The name of any other resource's cluster has a random suffix.
        - if: =self.kind == 'RayCluster'
          labels: {ray.io/cluster: =name}
  suspended: =spec.suspend
  gang:
    if: =metadata.labels.exists(label, label in ['ray.io/scheduler-name', 'volcano.sh/queue-name', 'ray.io/gang-scheduling-enabled'])
    assume: the operator hands its pods to a gang scheduler
  pods:
    - if: =has(ray.headGroupSpec)
      merge: [=common]
      part: head
      labels: {ray.io/node-type: head, ray.io/group: headgroup}
      template:
        merge: [=ray.headGroupSpec.template]
        spec:
          containers:
            - if: =isAutoscaled
              name: autoscaler
              resources:
                merge:
                  - =ray.autoscalerOptions.resources
                  - if: =!has(ray.autoscalerOptions.resources)
                    requests: {cpu: 500m, memory: 512Mi}
                    limits: {cpu: 500m, memory: 512Mi}
    - each: =ray.workerGroupSpecs
      if: =item.suspend != true
      let:
        hosts: =first(item.numOfHosts, 1)
        unbounded: 2147483647
        most: =first(item.maxReplicas, unbounded)
        count: =math.least(math.greatest(first(item.replicas, 0), first(item.minReplicas, 0)), most)
      merge: [=common]
      part: =item.groupName
      replicas: =count * hosts
      maxReplicas:
        if: =isAutoscaled && most < unbounded
        then: =most * hosts
      onDemand: =isAutoscaled && count == 0 && most == unbounded
      labels: {ray.io/node-type: worker, ray.io/group: =item.groupName}
      template:
        merge: [=item.template]
        spec:
          initContainers:
            - name: wait-gcs-ready
              resources:
                requests: {cpu: 200m, memory: 256Mi}
                limits: {cpu: 200m, memory: 256Mi}
    - if: =first(spec.submissionMode, 'K8sJobMode') == 'K8sJobMode' && self.kind == 'RayJob'
      part: submitter
      controller: Job
      name: =name
      template:
        merge:
          - =spec.submitterPodTemplate
          - if: =!has(spec.submitterPodTemplate)
            spec:
              containers:
                - name: ray-job-submitter
                  resources:
                    requests: {cpu: 500m, memory: 200Mi}
                    limits: {cpu: 1, memory: 1Gi}
