apiVersion: 1
providers:
  - name: tailrace
    options:
      path: /var/lib/grafana/dashboards
