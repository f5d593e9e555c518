apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: generated
  namespace: flux-system
spec:
  interval: 10m
  sourceRef: {kind: GitRepository, name: flux-system}
  path: ./generated/staging
  prune: true
  dependsOn: # they make the Namespaces and the PriorityClass
  - name: platform
  - name: blog
  - name: shop
