# Alerts for a fleet. They expect the services to be scraped under the job name `tailrace`.
groups:
  - name: tailrace
    rules:
      - alert: TailraceDown
        expr: up{job="tailrace"} == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} does not answer"

      - alert: TailraceFailed
        expr: tailrace_pipeline_state{state="FAILED"} == 1
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.pipeline }} has stopped; GET /pipeline says why, and what to do"

      - alert: TailraceRecovering
        expr: sum by (pipeline) (tailrace_pipeline_state{state=~"STARTING|RECOVERING"}) > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.pipeline }} has not been running for five minutes"

      - alert: TailraceRestarting
        expr: increase(tailrace_restarts_total[15m]) > 5
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.pipeline }} keeps failing and starting again"

      - alert: TailraceLagging
        expr: tailrace_source_lag_seconds > 60 and on (pipeline) tailrace_pipeline_state{state="STREAMING"} == 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.pipeline }} is more than a minute behind"

      # Less than a quarter of the retention is left, whatever its length.
      - alert: TailraceBinlogRunningOut
        expr: 3 * tailrace_binlog_retention_left_seconds < tailrace_source_lag_seconds
        labels: {severity: critical}
        annotations:
          summary: "MySQL will soon purge the binlog that {{ $labels.pipeline }} has yet to read"

      - alert: TailraceRejecting
        expr: increase(tailrace_rejected_records_total[10m]) > 0
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.pipeline }} has sent records to {{ $labels.topic }}"
