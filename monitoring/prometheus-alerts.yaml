groups:
  - name: twin-kafka
    rules:
      - alert: TwinKafkaBlocked
        expr: sum by (route) (twin_kafka_bridge_blocked) > 0
        for: 2m
        labels:
          severity: critical
        annotations:
          summary: Route {{ $labels.route }} has a partition that a person must unblock. /actuator/bridges says why.
      - alert: TwinKafkaNotRunning
        expr: min by (route) (twin_kafka_bridge_running) == 0
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: Route {{ $labels.route }} has been waiting, blocked or paused for ten minutes.
      - alert: TwinKafkaFallingBehind
        expr: sum by (route) (twin_kafka_bridge_lag) > 10000 and sum by (route) (deriv(twin_kafka_bridge_lag[10m])) > 0
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: Route {{ $labels.route }} is far behind and losing ground.
      - alert: TwinKafkaRecordsMissing
        expr: sum by (route) (increase(twin_kafka_bridge_missing_total[15m])) > 0 or sum by (route) (twin_kafka_bridge_missing_total unless twin_kafka_bridge_missing_total offset 15m) > 0
        labels:
          severity: critical
        annotations:
          summary: Route {{ $labels.route }} found records deleted at the source before it copied them.
      - alert: TwinKafkaDeadLetters
        expr: sum by (route) (increase(twin_kafka_bridge_records_total{outcome="dead-lettered"}[15m])) > 0
        labels:
          severity: warning
        annotations:
          summary: Route {{ $labels.route }} has written dead letters.
      - alert: TwinKafkaRecordsSkipped
        expr: sum by (route) (increase(twin_kafka_bridge_records_total{outcome="skipped"}[15m])) > 0
        labels:
          severity: warning
        annotations:
          summary: Route {{ $labels.route }} has skipped records that it could not deliver.
