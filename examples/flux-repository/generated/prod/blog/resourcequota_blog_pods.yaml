# Written by pregen. Edits do not last.
apiVersion: v1
kind: ResourceQuota
metadata:
  name: pods
  namespace: blog
  labels:
    pregen.dev/generated: "true"
  annotations:
    pregen.dev/rule: ClusterPolicy/defaults/quota
    pregen.dev/trigger: Namespace/blog
spec:
  hard:
    pods: "20"
