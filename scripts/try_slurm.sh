#!/usr/bin/env bash
# Start a one-node Slurm on loopback, run the workflow through it and locally, and compare the tables.
# usage: try_slurm.sh WORK [SNAKEMAKE_ARGUMENT...]
# For a disposable Debian machine, as root, with: apt-get install slurmctld slurmd slurm-client munge
set -euo pipefail
work=$(realpath -m "$1")
shift
conf=/etc/slurm/slurm.conf  # srun inside a job looks nowhere else
if [ -e "$conf" ]; then
  echo "$conf exists: this machine has a Slurm of its own, which is left alone." >&2
  exit 1
fi
mkdir -p "$work"/{state,spool,local,slurm} /run/munge
host=$(hostname -s)
trap 'scontrol shutdown || true; sleep 2; munged --stop || true; rm -f "$conf"' EXIT
cat > "$conf" <<CONF
ClusterName=trial
SlurmctldHost=$host(127.0.0.1)
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
AuthType=auth/munge
SlurmUser=root
StateSaveLocation=$work/state
SlurmdSpoolDir=$work/spool
ProctrackType=proctrack/linuxproc
JobAcctGatherType=jobacct_gather/none
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_Core
SchedulerParameters=batch_sched_delay=0
MinJobAge=600
ReturnToService=2
NodeName=$host NodeAddr=127.0.0.1 CPUs=$(nproc) RealMemory=16000
PartitionName=main Nodes=ALL Default=YES State=UP
CONF
munged --force
slurmctld
slurmd

(cd "$work/local" && speakertree run --cores all "$@")
(cd "$work/slurm" && speakertree run --profile workflow/profiles/slurm "$@")
for tables in "$work"/local/results/*/tables; do
  diff --recursive "$tables" "${tables/#$work\/local/$work/slurm}"
done
echo "The Slurm run's tables equal the local run's."
