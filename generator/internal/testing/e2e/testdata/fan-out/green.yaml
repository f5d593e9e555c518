apiVersion: v1
kind: Namespace
metadata:
  name: demo-green
  labels:
    team: green
