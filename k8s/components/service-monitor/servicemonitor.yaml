apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: tailrace
spec:
  # The alert rules expect the job name `tailrace`.
  jobLabel: app.kubernetes.io/name
  selector:
    matchLabels: {app.kubernetes.io/name: tailrace}
  endpoints:
    - {port: http, path: /q/metrics}
