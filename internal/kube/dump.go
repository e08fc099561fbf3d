package kube

// DumpCommand prints the objects that scheduling depends on. It names only kinds that every cluster serves.
const DumpCommand = "kubectl get " + DumpKinds + " -A -o yaml"

// DumpKinds are the resources that DumpCommand asks for.
const DumpKinds = "nodes,pods,ns,svc,pdb,quota,limits,pc,runtimeclass,sc,pv,pvc,csinodes,csidrivers,csistoragecapacities"

// DeviceKinds are the further resources of a cluster that allocates devices. It serves them from 1.34 on.
const DeviceKinds = "deviceclasses,resourceslices,resourceclaims,resourceclaimtemplates"
