apiVersion: v2
name: twin-kafka
description: Runs twin-kafka's routes, and its commands as Jobs
version: 0.1.0
appVersion: 0.1.0-SNAPSHOT
kubeVersion: ">=1.21.0-0"
