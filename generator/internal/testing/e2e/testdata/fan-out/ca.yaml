apiVersion: v1
kind: ConfigMap
metadata:
  name: ca
  namespace: demo
data:
  # Rotated every year.
  issuer: first # kpt-set: ${issuer}
