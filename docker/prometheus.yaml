# For the Prometheus of compose.yaml.
global:
  scrape_interval: 5s

scrape_configs:
  - job_name: orrery
    static_configs:
      - targets: ["server:7778"]
