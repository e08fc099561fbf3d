apiVersion: v2
name: insists
version: 1.0.0
