apiVersion: schedlint/v1
kind: Inventory
pools:
  - {name: general, count: 1, allocatable: {cpu: 4, memory: 16Gi}, nodes: {n1: {cordoned: true}}}
workloads:
  - namespace: shop
    owner: {kind: StatefulSet, name: db}
    labels: {app: db}
    spec: {containers: [{name: db, resources: {requests: {cpu: 1300m}}}]}
    pods: {"0": n1}
