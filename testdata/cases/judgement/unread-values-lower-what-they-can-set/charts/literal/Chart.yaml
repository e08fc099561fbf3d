apiVersion: v2
name: literal
version: 1.0.0
