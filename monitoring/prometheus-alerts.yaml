# For Prometheus 2.42 or later. A dead runner has no series, so keep_firing_for holds an alert until one of the first
# three takes over.
groups:
  - name: twin-kafka
    rules:
      # The routes of a retired cluster lose their meters. This tells them from those of a dead runner.
      - record: twin_kafka:route_retired
        expr: |
          (count by (job, route) (last_over_time(twin_kafka_bridge_running[1d]))
            unless count by (job, route) (twin_kafka_bridge_running))
          and on (job) twin_kafka_bridge_retired > 0
      - alert: TwinKafkaRouteGone
        expr: |
          count by (job, route) (last_over_time(twin_kafka_bridge_running[1d]))
          unless count by (job, route) (twin_kafka_bridge_running)
          unless last_over_time(twin_kafka:route_retired[1d])
        for: 2m
        labels:
          severity: critical
        annotations:
          summary: No instance of {{ $labels.job }} reports route {{ $labels.route }}. If it was removed on purpose, silence this for a day.
      - alert: TwinKafkaInstanceDown
        expr: |
          up == 0 and on (job, instance) (last_over_time(twin_kafka_bridge_running[1d])
            unless on (job, route) last_over_time(twin_kafka:route_retired[1d]))
        for: 2m
        labels:
          severity: warning
        annotations:
          summary: Instance {{ $labels.instance }} ran routes and cannot be scraped.
      - alert: TwinKafkaNoRoutes
        expr: absent(twin_kafka_bridge_running) unless on () max_over_time(twin_kafka_bridge_retired[1d]) > 0
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: Prometheus sees no route at all. If the last one was removed on purpose, remove this rule.
      - alert: TwinKafkaBlocked
        expr: sum by (route) (twin_kafka_bridge_blocked) > 0
        for: 2m
        keep_firing_for: 3m
        labels:
          severity: critical
        annotations:
          summary: Route {{ $labels.route }} has a partition that a person must unblock. /actuator/bridges says why.
      - alert: TwinKafkaNotRunning
        expr: min by (route) (twin_kafka_bridge_running) == 0
        for: 10m
        keep_firing_for: 3m
        labels:
          severity: warning
        annotations:
          summary: Route {{ $labels.route }} has been waiting, blocked or paused for ten minutes.
      # An unknown lag is NaN, which differs from itself and fails every other comparison.
      - alert: TwinKafkaLagUnknown
        expr: count by (route) (twin_kafka_bridge_lag != twin_kafka_bridge_lag)
        for: 5m
        keep_firing_for: 3m
        labels:
          severity: warning
        annotations:
          summary: Route {{ $labels.route }} has not known its lag for five minutes. /actuator/bridges says why.
      - alert: TwinKafkaFallingBehind
        expr: |
          sum by (route) (last_over_time((twin_kafka_bridge_lag >= 0)[5m:1m])) > 10000
          and sum by (route) (deriv((twin_kafka_bridge_lag >= 0)[10m:1m])) > 0
        for: 15m
        keep_firing_for: 3m
        labels:
          severity: warning
        annotations:
          summary: Route {{ $labels.route }} is far behind and losing ground.
      # A counter has risen in the last 15 minutes if it was seen to, if its series is that new, or if its process is.
      - alert: TwinKafkaRecordsMissing
        expr: |
          sum by (route) (increase(twin_kafka_bridge_missing_total[15m])) > 0
          or sum by (route) (max_over_time(twin_kafka_bridge_missing_total[15m])
            unless last_over_time(twin_kafka_bridge_missing_total[5m] offset 15m)) > 0
          or sum by (route) (twin_kafka_bridge_missing_total
            and on (job, instance) time() - process_start_time_seconds < 15 * 60) > 0
        labels:
          severity: critical
        annotations:
          summary: Route {{ $labels.route }} found records deleted at the source before it copied them.
      - alert: TwinKafkaDeadLetters
        expr: |
          sum by (route) (increase(twin_kafka_bridge_records_total{outcome="dead-lettered"}[15m])) > 0
          or sum by (route) (max_over_time(twin_kafka_bridge_records_total{outcome="dead-lettered"}[15m])
            unless last_over_time(twin_kafka_bridge_records_total{outcome="dead-lettered"}[5m] offset 15m)) > 0
          or sum by (route) (twin_kafka_bridge_records_total{outcome="dead-lettered"}
            and on (job, instance) time() - process_start_time_seconds < 15 * 60) > 0
        labels:
          severity: warning
        annotations:
          summary: Route {{ $labels.route }} has written dead letters.
      - alert: TwinKafkaRecordsSkipped
        expr: |
          sum by (route) (increase(twin_kafka_bridge_records_total{outcome="skipped"}[15m])) > 0
          or sum by (route) (max_over_time(twin_kafka_bridge_records_total{outcome="skipped"}[15m])
            unless last_over_time(twin_kafka_bridge_records_total{outcome="skipped"}[5m] offset 15m)) > 0
          or sum by (route) (twin_kafka_bridge_records_total{outcome="skipped"}
            and on (job, instance) time() - process_start_time_seconds < 15 * 60) > 0
        labels:
          severity: warning
        annotations:
          summary: Route {{ $labels.route }} has skipped records that it could not deliver.
      # The route has seen it for 10 s already.
      - alert: TwinKafkaGroupOnBothClusters
        expr: max by (route) (twin_kafka_bridge_split) > 0 or max by (name) (twin_kafka_switchover_split) > 0
        labels:
          severity: critical
        annotations:
          summary: A group of {{ $labels.route }}{{ $labels.name }} has members on both clusters, so records are processed twice. /actuator/health names it.
      - alert: TwinKafkaMoveStuck
        expr: max by (name) (twin_kafka_switchover_moving) == 1
        for: 2m
        labels:
          severity: critical
        annotations:
          summary: The listeners of {{ $labels.name }} have been stopped for a move for two minutes. /actuator/switchover shows each instance's phase.
      - alert: TwinKafkaActiveClusterUnconfirmed
        expr: min by (name) (twin_kafka_switchover_confirmed) == 0
        for: 2m
        labels:
          severity: warning
        annotations:
          summary: An instance of {{ $labels.name }} cannot confirm which cluster is active, and may miss a move. /actuator/switchover says why.
