apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: shop
resources:
- job.yaml
- deployment.yaml
- rbac.yaml
