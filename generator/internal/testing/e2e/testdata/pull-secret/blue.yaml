apiVersion: v1
kind: Namespace
metadata:
  name: demo-blue
  labels:
    team: blue
