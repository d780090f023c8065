# See docs/cluster.md. Options on the command line override these.
executor: slurm
jobs: 100 # queued or running at once
local-cores: 2 # on the login node: downloads, statistics, figures
retries: 2 # each with twice the memory and time
latency-wait: 60 # a shared file system may show a new file late
show-failed-logs: true
slurm-init-seconds-before-status-checks: 10
# Set these here in a copy, or with `fairstudy run --account A --partition P`.
# default-resources:
#   slurm_account: A
#   slurm_partition: P
