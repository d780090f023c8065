#!/usr/bin/env bash
# Runs a command beside a one-node Slurm of its own: tests/slurm.sh pytest -m slurm
#
# Needs root, and Debian's slurmctld, slurmd, slurm-client, munge and iproute2. All of it runs in
# new mount, network, process and host-name namespaces. So it can neither see nor change an existing
# Slurm, its jobs have no network, and every daemon dies with the command.
set -euo pipefail

if [[ $$ != 1 ]]; then
  home=$(mktemp -d)
  trap 'rm -rf "$home"' EXIT
  unshare --mount --net --uts --pid --fork --kill-child --mount-proc bash "$0" "$home" "$@"
  exit
fi
home=$1
shift
[[ $(ip -o link | grep -c 'state UP\|LOWER_UP') == 0 ]] || { echo "Not isolated." >&2; exit 1; }

hostname localhost
ip link set lo up
ip address add 192.0.2.1/32 dev lo # with only 127.0.0.1, Slurm resolves no name at all
mkdir "$home"/{etc,state,spool,munge}
chmod 755 "$home"
mount --bind "$home/etc" /etc/slurm # jobs look here, since they do not inherit SLURM_CONF
mount -t tmpfs tmpfs /run
mkdir /run/munge
unset "${!SLURM_@}" "${!SBATCH_@}"

cat >/etc/slurm/slurm.conf <<CONF
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
SlurmUser=root
StateSaveLocation=$home/state
SlurmdSpoolDir=$home/spool
SlurmctldLogFile=$home/slurmctld.log
SlurmdLogFile=$home/slurmd.log
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
MinJobAge=3600
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU_Memory
SchedulerParameters=batch_sched_delay=0,sched_min_interval=0
SlurmdParameters=config_overrides
JobAcctGatherType=jobacct_gather/linux
JobAcctGatherFrequency=1
JobAcctGatherParams=OverMemoryKill
NodeName=localhost NodeAddr=127.0.0.1 CPUs=4 RealMemory=8000
PartitionName=first Nodes=localhost Default=YES
PartitionName=second Nodes=localhost
CONF

mungekey --create --keyfile "$home/munge/key"
munged --force --key-file "$home/munge/key" --log-file "$home/munge/log" --seed-file "$home/munge/seed"
slurmctld
slurmd
for _ in {1..60}; do
  if [[ $(sinfo --noheader --format %t | sort -u) == idle ]]; then
    FAIRSTUDY_TEST_SLURM=1 "$@" && exit || exit
  fi
  sleep 0.5
done
tail "$home"/slurm*.log >&2
exit 1
