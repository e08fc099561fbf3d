# These hold the size of KubeVirt's machines.
- kind: [VirtualMachineInstancetype, VirtualMachineClusterInstancetype]
  consulted: true
