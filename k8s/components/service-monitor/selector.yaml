# So that an overlay's label makes the monitor select that one service.
commonLabels:
  - {kind: ServiceMonitor, path: spec/selector/matchLabels, create: true}
