apiVersion: v1
kind: Namespace
metadata:
  name: blog
  labels:
    example.com/tenant: "true"
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  namespace: blog
spec:
  selector:
    matchLabels:
      app: web
  template:
    metadata:
      labels:
        app: web
    spec:
      containers:
      - name: web
        image: example.com/blog:v1
