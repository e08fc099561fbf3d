apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata:
  name: shop-serving
value: 100000
description: Whatever a customer waits for.
