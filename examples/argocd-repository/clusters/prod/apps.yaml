apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata:
  name: apps
  namespace: argocd
spec:
  goTemplate: true
  generators:
  - git:
      repoURL: https://example.com/acme/deploy.git
      revision: main
      directories:
      - path: apps/*/prod
  template:
    metadata:
      name: "{{ index .path.segments 1 }}"
    spec:
      project: default
      source:
        repoURL: https://example.com/acme/deploy.git
        targetRevision: main
        path: "{{ .path.path }}"
      destination:
        server: https://kubernetes.default.svc
        namespace: "{{ index .path.segments 1 }}"
      syncPolicy:
        automated: {prune: true}
        syncOptions: [CreateNamespace=true]
