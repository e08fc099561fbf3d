apiVersion: v2
name: large
version: 1.0.0
