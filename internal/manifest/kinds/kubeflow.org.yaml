# Kubeflow's training operator, MPI operator and notebook controller, read from kubeflow/trainer 1.9,
# kubeflow/mpi-operator and kubeflow/notebooks.
- kind: [PyTorchJob, TFJob, XGBoostJob, PaddleJob, JAXJob, MPIJob]
  let:
    roles: =spec[first(first(spec.filter(field, field.endsWith('ReplicaSpecs'))), 'replicaSpecs')]
    policy: =spec.runPolicy.schedulingPolicy
  suspended: =spec.runPolicy.suspend
  gang:
    if: =policy != null || roles.exists(role, roles[role].template.spec.schedulerName in ['volcano', 'scheduler-plugins-scheduler'])
    assume: the operator hands its pods to a gang scheduler
    minimum: =policy.minAvailable
  pods:
    - each: =roles
      let:
        isWorker: =key == 'Worker'
        elastic: "=isWorker ? spec.elasticPolicy : null"
        count: "=first(item.replicas, elastic.minReplicas, isWorker && self.kind == 'MPIJob' ? 0 : 1)"
      part: =key.lowerAscii()
      controller: Job
      replicas: =math.least(math.greatest(count, first(elastic.minReplicas, count)), first(elastic.maxReplicas, 2147483647))
      maxReplicas: =elastic.maxReplicas
      labels:
        training.kubeflow.org/job-name: =name
        "=self.kind == 'MPIJob' ? 'training.kubeflow.org/job-role' : 'training.kubeflow.org/replica-type'": =key.lowerAscii()
      template:
        merge: [=item.template]
        spec:
          initContainers:
            - if: =isWorker && self.kind == 'PyTorchJob' && 'Master' in roles
              name: init-pytorch
              resources:
                requests: {cpu: 50m, memory: 10Mi}
                limits: {cpu: 100m, memory: 20Mi}

- kind: Notebook
  pods:
    - controller: StatefulSet
      name: =name
      replicas: "='kubeflow-resource-stopped' in metadata.annotations ? 0 : 1"
      labels: {notebook-name: =name}
      template:
        merge:
          - metadata: {labels: =metadata.labels}
          - =spec.template
