# Run with: promtool test rules monitoring/prometheus-alerts.test.yaml
rule_files:
  - prometheus-alerts.yaml
tests:
  - name: a healthy route with old dead letters and one missed scrape is quiet
    interval: 1m
    input_series:
      - series: 'twin_kafka_bridge_running{job="a",instance="one",route="r"}'
        values: 1x29 stale 1x40
      - series: 'up{job="a",instance="one"}'
        values: 1x29 0 1x40
      - series: 'twin_kafka_bridge_lag{job="a",instance="one",route="r"}'
        values: 0x29 stale NaN 0x39
      - series: 'twin_kafka_bridge_records_total{job="a",instance="one",route="r",outcome="dead-lettered"}'
        values: 3x29 stale 3x40
      - series: 'process_start_time_seconds{job="a",instance="one"}'
        values: 0x70
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 25m
        exp_samples: []
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 31m
        exp_samples: []
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 45m
        exp_samples: []
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 46m
        exp_samples: []
  - name: a killed runner alerts, and what was firing does not clear before then
    interval: 1m
    input_series:
      - series: 'twin_kafka_bridge_running{job="a",instance="one",route="r"}'
        values: 1x9 stale
      - series: 'up{job="a",instance="one"}'
        values: 1x9 0x1600
      - series: 'twin_kafka_bridge_blocked{job="a",instance="one",route="r"}'
        values: 1x9 stale
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 9m
        exp_samples:
          - {labels: '{alertname="TwinKafkaBlocked"}', value: 1}
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 11m
        exp_samples:
          - {labels: '{alertname="TwinKafkaBlocked"}', value: 1}
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 12m
        exp_samples:
          - {labels: '{alertname="TwinKafkaBlocked"}', value: 1}
          - {labels: '{alertname="TwinKafkaInstanceDown"}', value: 1}
          - {labels: '{alertname="TwinKafkaRouteGone"}', value: 1}
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 20m
        exp_samples:
          - {labels: '{alertname="TwinKafkaInstanceDown"}', value: 1}
          - {labels: '{alertname="TwinKafkaNoRoutes"}', value: 1}
          - {labels: '{alertname="TwinKafkaRouteGone"}', value: 1}
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 1600m
        exp_samples:
          - {labels: '{alertname="TwinKafkaNoRoutes"}', value: 1}
  - name: a removed pod alerts while another application has a route of that id
    interval: 1m
    input_series:
      - series: 'twin_kafka_bridge_running{job="a",instance="one",route="r"}'
        values: 1x9 stale
      - series: 'twin_kafka_bridge_running{job="b",instance="one",route="r"}'
        values: 1x30
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 20m
        exp_samples:
          - {labels: '{alertname="TwinKafkaRouteGone"}', value: 1}
  - name: one of two instances dies
    interval: 1m
    input_series:
      - series: 'twin_kafka_bridge_running{job="a",instance="one",route="r"}'
        values: 1x9 stale
      - series: 'up{job="a",instance="one"}'
        values: 1x9 0x20
      - series: 'twin_kafka_bridge_running{job="a",instance="two",route="r"}'
        values: 1x30
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 20m
        exp_samples:
          - {labels: '{alertname="TwinKafkaInstanceDown"}', value: 1}
  - name: counts made before the first scrape alert
    interval: 1m
    input_series:
      - series: 'twin_kafka_bridge_running{job="a",instance="one",route="r"}'
        values: 1x60
      - series: 'twin_kafka_bridge_records_total{job="a",instance="one",route="r",outcome="dead-lettered"}'
        values: _x29 1x30
      - series: 'twin_kafka_bridge_records_total{job="a",instance="one",route="r",outcome="skipped"}'
        values: _x29 1x30
      - series: 'twin_kafka_bridge_missing_total{job="a",instance="one",route="r"}'
        values: _x29 1x30
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 31m
        exp_samples:
          - {labels: '{alertname="TwinKafkaDeadLetters"}', value: 1}
          - {labels: '{alertname="TwinKafkaRecordsMissing"}', value: 1}
          - {labels: '{alertname="TwinKafkaRecordsSkipped"}', value: 1}
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 50m
        exp_samples: []
  - name: a count that is scraped once before a crash keeps alerting
    interval: 1m
    input_series:
      - series: 'twin_kafka_bridge_running{job="a",instance="one",route="r"}'
        values: 1x60
      - series: 'twin_kafka_bridge_records_total{job="a",instance="one",route="r",outcome="dead-lettered"}'
        values: _x29 1 stale
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 40m
        exp_samples:
          - {labels: '{alertname="TwinKafkaDeadLetters"}', value: 1}
  - name: a restart that reaches the old count before its first scrape alerts
    interval: 1m
    input_series:
      - series: 'twin_kafka_bridge_running{job="a",instance="one",route="r"}'
        values: 1x60
      - series: 'twin_kafka_bridge_records_total{job="a",instance="one",route="r",outcome="dead-lettered"}'
        values: 1x60
      - series: 'process_start_time_seconds{job="a",instance="one"}'
        values: 0x29 1790x30
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 29m
        exp_samples: []
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 31m
        exp_samples:
          - {labels: '{alertname="TwinKafkaDeadLetters"}', value: 1}
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 50m
        exp_samples: []
  - name: a count that rises alerts
    interval: 1m
    input_series:
      - series: 'twin_kafka_bridge_running{job="a",instance="one",route="r"}'
        values: 1x60
      - series: 'twin_kafka_bridge_records_total{job="a",instance="one",route="r",outcome="skipped"}'
        values: 0x29 1x30
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 29m
        exp_samples: []
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 31m
        exp_samples:
          - {labels: '{alertname="TwinKafkaRecordsSkipped"}', value: 1}
  - name: a lag that stays unknown alerts
    interval: 1m
    input_series:
      - series: 'twin_kafka_bridge_running{job="a",instance="one",route="r"}'
        values: 1x60
      - series: 'twin_kafka_bridge_lag{job="a",instance="one",route="r"}'
        values: 0x9 NaN NaN NaN NaN NaN NaN NaN NaN NaN NaN 0x40
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 12m
        exp_samples: []
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 16m
        exp_samples:
          - {labels: '{alertname="TwinKafkaLagUnknown"}', value: 1}
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 30m
        exp_samples: []
  - name: a lag that is unknown now and then does not hide a route that falls behind
    interval: 1m
    input_series:
      - series: 'twin_kafka_bridge_running{job="a",instance="one",route="r"}'
        values: 1x60
      - series: 'twin_kafka_bridge_lag{job="a",instance="one",route="r"}'
        values: 20000+100x8 NaN 21000+100x8 NaN 22000+100x8
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 25m
        exp_samples:
          - {labels: '{alertname="TwinKafkaFallingBehind"}', value: 1}
  - name: a group on both clusters alerts at once, whoever sees it, and clears
    interval: 1m
    input_series:
      - series: 'twin_kafka_bridge_running{job="a",instance="one",route="r"}'
        values: 1x60
      - series: 'twin_kafka_bridge_split{job="a",instance="one",route="r"}'
        values: 0x9 1x9 0x20
      - series: 'twin_kafka_switchover_split{job="shop",instance="one",name="shop"}'
        values: 0x14 1x9 0x20
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 9m
        exp_samples: []
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 10m
        exp_samples:
          - {labels: '{alertname="TwinKafkaGroupOnBothClusters"}', value: 1}
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 15m
        exp_samples:
          - {labels: '{alertname="TwinKafkaGroupOnBothClusters"}', value: 2}
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 25m
        exp_samples: []
  - name: a short move is quiet, and one that a single instance is stuck in alerts
    interval: 1m
    input_series:
      - series: 'twin_kafka_bridge_running{job="a",instance="one",route="r"}'
        values: 1x60
      - series: 'twin_kafka_switchover_moving{job="shop",instance="one",name="shop"}'
        values: 0x4 1 0x30
      - series: 'twin_kafka_switchover_moving{job="shop",instance="two",name="shop"}'
        values: 0x4 1 0x3 1x9 0x10
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 7m
        exp_samples: []
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 11m
        exp_samples: []
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 12m
        exp_samples:
          - {labels: '{alertname="TwinKafkaMoveStuck"}', value: 1}
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 20m
        exp_samples: []
  - name: an active cluster that one instance cannot confirm alerts, but not at its start
    interval: 1m
    input_series:
      - series: 'twin_kafka_bridge_running{job="a",instance="one",route="r"}'
        values: 1x60
      - series: 'twin_kafka_switchover_confirmed{job="shop",instance="one",name="shop"}'
        values: 1x40
      - series: 'twin_kafka_switchover_confirmed{job="shop",instance="two",name="shop"}'
        values: 0 1x8 0x9 1x10
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 2m
        exp_samples: []
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 12m
        exp_samples:
          - {labels: '{alertname="TwinKafkaActiveClusterUnconfirmed"}', value: 1}
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 20m
        exp_samples: []
  - name: the routes of a retired cluster are quiet, also once their runner is stopped
    interval: 1m
    input_series:
      - series: 'twin_kafka_bridge_running{job="a",instance="one",route="r"}'
        values: 1x9 stale
      - series: 'twin_kafka_bridge_lag{job="a",instance="one",route="r"}'
        values: 0x9 stale
      - series: 'twin_kafka_bridge_retired{job="a",instance="one"}'
        values: 0x9 1x19 stale
      - series: 'up{job="a",instance="one"}'
        values: 1x29 0x30
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 13m
        exp_samples: []
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 20m
        exp_samples: []
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 40m
        exp_samples: []
  - name: a route that outlives a retirement still alerts when its runner dies
    interval: 1m
    input_series:
      - series: 'twin_kafka_bridge_running{job="a",instance="one",route="r"}'
        values: 1x9 stale
      - series: 'twin_kafka_bridge_running{job="a",instance="one",route="third"}'
        values: 1x29 stale
      - series: 'twin_kafka_bridge_retired{job="a",instance="one"}'
        values: 0x9 1x19 stale
      - series: 'up{job="a",instance="one"}'
        values: 1x29 0x30
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 20m
        exp_samples: []
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 33m
        exp_samples:
          - {labels: '{alertname="TwinKafkaInstanceDown"}', value: 1}
          - {labels: '{alertname="TwinKafkaRouteGone"}', value: 1}
