# KubeVirt, read from pkg/virt-controller/services and the eviction webhook of kubevirt/kubevirt.
- kind: KubeVirt
  consulted: true

- kind: [VirtualMachine, VirtualMachineInstance]
  let:
    machine: "=self.kind == 'VirtualMachine' ? spec.template : self"
    instance: =machine.spec
    domain: =instance.domain
    runs: =self.kind != 'VirtualMachine' || spec.running == true || has(spec.runStrategy) && spec.runStrategy != 'Halted'
    settings: =first(cluster.everywhere('KubeVirt.kubevirt.io')).spec.configuration
    typeKind: "=first(spec.instancetype.kind, 'cluster').lowerAscii().contains('cluster') ? 'VirtualMachineClusterInstancetype' : 'VirtualMachineInstancetype'"
    instanceType: =cluster.find(typeKind + '.instancetype.kubevirt.io', spec.instancetype.name).spec
    lacksType: =has(spec.instancetype) && instanceType == null
    virtualCPUs: >-
      =first(instanceType.cpu.guest, first(domain.cpu.cores, 1) * first(domain.cpu.sockets, 1) * first(domain.cpu.threads, 1))
    isDedicated: =domain.cpu.dedicatedCpuPlacement == true || instanceType.cpu.dedicatedCPUPlacement == true
    statedCPU: =first(domain.resources.requests.cpu, domain.resources.limits.cpu)
    guest: =first(domain.resources.requests.memory, domain.resources.limits.memory, domain.memory.guest, instanceType.memory.guest, 0)
    pageSize: =first(domain.memory.hugepages.pageSize, instanceType.memory.hugepages.pageSize)
    passedThrough: [=domain.devices.gpus, =domain.devices.hostDevices, =instanceType.gpus, =instanceType.hostDevices]
    overheadMi: >-
      =280 + 8 * virtualCPUs + int(quantity(guest)) / 512 / 1048576 + (size(passedThrough) > 0 ? 1024 : 0) +
      (instance.architecture == 'arm64' ? 128 : 0) + (isDedicated ? 100 : 0)
    claimNames: =instance.volumes.map(v, has(v.persistentVolumeClaim) || has(v.dataVolume), first(v.persistentVolumeClaim.claimName, v.dataVolume.name))
    accessModes:
      - each: =claimNames
        let:
          volume: =first(spec.dataVolumeTemplates.filter(t, t.metadata.name == item)).spec
        modes: =first(cluster.find('PersistentVolumeClaim', item).spec.accessModes, volume.storage.accessModes, volume.pvc.accessModes)
        claim: =item
    obstacle: >-
      =first(accessModes.map(a, size(a.modes) > 0 && !('ReadWriteMany' in a.modes), 'its claim ' + a.claim + ' is not ReadWriteMany') +
      (size(passedThrough) > 0 ? ['a device is passed through to it'] : []))
    eviction: =first(instance.evictionStrategy, settings.evictionStrategy)
    machineLabel:
      vm.kubevirt.io/name: =name
  unknown:
    if: =runs && lacksType
    then: ='its size is that of the instance type ' + first(spec.instancetype.name, 'of its volume') + ', which is not defined'
  pods:
    - if: =runs && !lacksType
      controller: ReplicaSet
      labels: =machineLabel
      template:
        metadata:
          labels:
            merge: [=machine.metadata.labels]
            kubevirt.io: virt-launcher
        spec:
          # A hand-written inventory lacks KubeVirt's label and devices.
          nodeSelector:
            merge:
              - =instance.nodeSelector
              - if: =cluster.nodesHave('kubevirt.io/schedulable')
                kubevirt.io/schedulable: "true"
            kubernetes.io/arch: =instance.architecture
          affinity: =instance.affinity
          tolerations: =instance.tolerations
          topologySpreadConstraints: =instance.topologySpreadConstraints
          priorityClassName: =instance.priorityClassName
          schedulerName: =instance.schedulerName
          volumes:
            - each: =instance.volumes
              if: =has(item.persistentVolumeClaim)
              then: =item
          containers:
            - name: compute
              resources:
                requests:
                  cpu:
                    merge:
                      - =statedCPU
                      - if: =statedCPU == null && isDedicated
                        then: =virtualCPUs
                      - if: =statedCPU == null && !isDedicated
                        assume: a virtual CPU requests a tenth of a real one, unless the KubeVirt resource says otherwise
                        then: =string(virtualCPUs * 1000 / first(settings.developerConfiguration.cpuAllocationRatio, 10)) + 'm'
                  memory: "=string((pageSize == null ? int(quantity(guest)) / 1048576 : 0) + overheadMi) + 'Mi'"
                limits:
                  merge:
                    - each: [devices.kubevirt.io/kvm, devices.kubevirt.io/tun, devices.kubevirt.io/vhost-net]
                      if: =cluster.nodesHave(item)
                      =item: 1
                    - each: =passedThrough
                      =item.deviceName: =size(passedThrough.filter(device, device.deviceName == item.deviceName))
                    - if: =pageSize != null
                      ='hugepages-' + pageSize: =guest
            - name: guest-console-log
              resources:
                requests: {cpu: 5m, memory: 35M}
  budgets:
    # A webhook denies the eviction of a machine that must migrate and cannot.
    - if: =runs && !lacksType && eviction == 'LiveMigrate' && obstacle != null
      spec:
        selector: {matchLabels: =machineLabel}
        maxUnavailable: 0
      decidedBy: =instance.evictionStrategy
      reason: ='KubeVirt must live-migrate it, and cannot, since ' + obstacle
      remedy: "set evictionStrategy: LiveMigrateIfPossible, or make the machine migratable"
