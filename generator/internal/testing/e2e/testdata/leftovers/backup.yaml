apiVersion: batch/v1
kind: CronJob
metadata:
  name: backup
  namespace: demo
spec:
  schedule: 0 3 * * *
  jobTemplate:
    spec:
      template:
        spec:
          restartPolicy: Never
          containers:
          - name: backup
            image: example.com/backup:v1
