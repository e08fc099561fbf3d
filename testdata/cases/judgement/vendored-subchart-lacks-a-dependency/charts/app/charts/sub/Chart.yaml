apiVersion: v2
name: sub
version: 1.0.0
dependencies:
- {name: redis, version: 1.0.0, repository: "https://charts.invalid", condition: redis.enabled}
- {name: pg, version: 1.0.0, repository: "https://charts.invalid"}
