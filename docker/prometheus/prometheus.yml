global:
  scrape_interval: 5s
rule_files: [alerts.yml]
scrape_configs:
  - job_name: tailrace
    metrics_path: /q/metrics
    static_configs:
      - targets: ["orders:8080", "coupons:8080"]
