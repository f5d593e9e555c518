# Written by pregen. Edits do not last.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
- blog/resourcequota_blog_pods.yaml
- shop/job_shop_smoke-test-web-.yaml
- shop/resourcequota_shop_pods.yaml
