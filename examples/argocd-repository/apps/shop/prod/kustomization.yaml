apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
- ../base
images:
- {name: example.com/shop, newTag: v1}
replicas:
- {name: web, count: 3}
