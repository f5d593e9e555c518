apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata:
  name: smoke-test
value: -10
preemptionPolicy: Never
