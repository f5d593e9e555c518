apiVersion: v1
kind: ConfigMap
metadata:
  name: notes
  namespace: demo
data:
  author: a person
