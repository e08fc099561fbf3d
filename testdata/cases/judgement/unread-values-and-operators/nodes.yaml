apiVersion: schedlint/v1
kind: Inventory
pools:
  - {name: general, count: 2, allocatable: {cpu: 8, memory: 32Gi}}
