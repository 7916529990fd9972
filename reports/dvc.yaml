# Committed metrics are listed here, so that they show and diff while another profile is active.
metrics:
  - quick/metrics.json
  - cpu/metrics.json
  - long/metrics.json
