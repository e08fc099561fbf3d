apiVersion: v2
name: imports
version: 1.0.0
dependencies:
  - {name: db, version: 1.0.0, repository: "https://charts.example.com", import-values: [sizes]}
