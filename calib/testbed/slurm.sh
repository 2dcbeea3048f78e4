#!/usr/bin/env bash
# Runs a command beside a one-node Slurm, which has a temporary folder and a network namespace to itself.
# Needs root. Example: slurm.sh sbatch --wait --array=0-3 --wrap hostname
set -euo pipefail

if (($# == 0 || EUID != 0)); then
  echo "usage, as root: $0 COMMAND..." >&2
  exit 2
fi
[[ $1 == --inside ]] || exec unshare --net "$BASH" "$0" --inside "$@"
shift

folder=$(mktemp -d)
host=$(hostname -s)
daemons=()
export SLURM_CONF=$folder/slurm.conf PATH=$PATH:/usr/sbin

start() {
  "$@" >"$folder/$1.log" 2>&1 &
  daemons=($! "${daemons[@]}")
}

await() {
  local deadline=$((SECONDS + 30))
  until "$@"; do
    if ((SECONDS > deadline)); then
      echo "Timed out while waiting for: $*" >&2
      tail "$folder"/*.log >&2
      return 1
    fi
    sleep 0.1
  done
}

is_idle() { [[ $(sinfo --noheader --format=%t 2>/dev/null) == idle ]]; }

stop() {
  set +e
  [[ -v is_up ]] && scancel --me && await is_idle # jobs would outlive slurmd
  for daemon in "${daemons[@]}"; do kill "$daemon" && wait "$daemon"; done
  rm -rf "$folder"
}
trap stop EXIT

ip link set lo up
ip address add 127.0.0.2/8 dev lo # getaddrinfo finds no IPv4 while 127.0.0.1 is the only address
chmod 755 "$folder"
mkdir "$folder/state" "$folder/spool"
mungekey --create --keyfile "$folder/key"
cat >"$SLURM_CONF" <<CONFIGURATION
ClusterName=testbed
SlurmctldHost=$host(127.0.0.1)
SlurmUser=root
AuthInfo=socket=$folder/munge
StateSaveLocation=$folder/state
SlurmdSpoolDir=$folder/spool
SlurmctldPidFile=$folder/slurmctld.pid
SlurmdPidFile=$folder/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
KillWait=2
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
NodeName=$host NodeAddr=127.0.0.1 CPUs=4 RealMemory=1024
PartitionName=main Nodes=ALL Default=YES
CONFIGURATION

start munged --foreground --socket "$folder/munge" --key-file "$folder/key" \
  --pid-file "$folder/munged.pid" --seed-file "$folder/seed"
await test -S "$folder/munge"
start slurmctld -D
start slurmd -D
await is_idle
is_up=true
"$@"
