apiVersion: v2
name: apart
version: 1.0.0
dependencies:
  - {name: db, version: 1.0.0, repository: "https://charts.example.com"}
