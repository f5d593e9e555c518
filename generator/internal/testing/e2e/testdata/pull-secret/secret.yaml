apiVersion: v1
kind: Secret
metadata:
  name: registry
  namespace: demo
type: kubernetes.io/dockerconfigjson
data:
  .dockerconfigjson: eyJhdXRocyI6e319
