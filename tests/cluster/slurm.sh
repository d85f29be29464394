#!/bin/bash
# Runs examples/shards.sbatch on a private one-node Slurm, kills and requeues one task, and checks
# the merged shards against one run. Needs root and Debian's munge, slurmctld, slurmd, slurm-client
# and iproute2. The daemons run in their own network namespace and end with the script.
set -euo pipefail
if [ "${1:-}" != --inside ]; then exec unshare -n "$0" --inside; fi

root=$(cd "$(dirname "$0")/../.." && pwd)
work=$(mktemp -d)
export OCTOFLY=${OCTOFLY:-$root/build/octofly} SLURM_CONF=$work/slurm.conf XDG_CACHE_HOME=$work/cache
daemons=()

clean_up() {
    local status=$?
    if [ $status != 0 ]; then tail -n 20 "$work"/*.log "$work"/slurm-*.out >&2 || true; fi
    timeout 10 scancel --user=root 2>/dev/null || true
    kill "${daemons[@]}" 2>/dev/null || true
    wait
    rm -rf "$work"
}
trap clean_up EXIT

wait_for() {
    for _ in $(seq 3000); do
        if "$@"; then return; fi
        sleep 0.1
    done
    echo "timed out: $*" >&2
    return 1
}

start_slurm() {
    # getaddrinfo finds no IPv4 address at all while the only one is 127.0.0.1.
    ip link set lo up
    ip address add 127.0.0.2/8 dev lo
    chmod 755 "$work"
    mkdir state spool
    mungekey --create --keyfile=munge.key
    cat >slurm.conf <<END
ClusterName=octofly
SlurmctldHost=$(hostname -s)(127.0.0.1)
SlurmUser=root
AuthInfo=socket=$work/munge.socket,cred_expire=5
StateSaveLocation=$work/state
SlurmdSpoolDir=$work/spool
SlurmctldPidFile=$work/slurmctld.pid
SlurmdPidFile=$work/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=sched_interval=1,batch_sched_delay=0
SlurmdParameters=config_overrides
NodeName=node NodeHostname=$(hostname -s) NodeAddr=127.0.0.1 CPUs=2
PartitionName=all Nodes=node Default=YES
END
    munged --foreground --force --key-file="$work/munge.key" --socket="$work/munge.socket" \
        --pid-file="$work/munged.pid" --seed-file="$work/munge.seed" &>munged.log &
    daemons+=($!)
    wait_for test -S munge.socket
    slurmctld -D &>slurmctld.log &
    daemons+=($!)
    slurmd -D -N node &>slurmd.log &
    daemons+=($!)
    wait_for node_is_idle
}

node_is_idle() { [ "$(sinfo -h -o %t 2>/dev/null)" = idle ]; }
task_has_ended() { [ -z "$(squeue -h -j "${job}_1")" ]; }
queue_is_empty() { [ -z "$(squeue -h)" ]; }

cd "$work"
start_slurm
"$OCTOFLY" generate survey -o survey.npc --points 300k
flight=(survey.npc --size 640x360 --frames 600)
job=$(sbatch --parsable --array=0-2 --cpus-per-task=1 "$root/examples/shards.sbatch" \
    render "${flight[@]}" -o out)

wait_for test -e out/frame_00210.png
scancel --batch --signal=KILL "${job}_1"
wait_for task_has_ended
if "$OCTOFLY" merge out -o out; then
    echo "merge took an unfinished shard" >&2
    exit 1
fi
scontrol requeue "${job}_1"
wait_for queue_is_empty
cat slurm-*.out
grep -Eq '\([1-9][0-9]* kept\)' "slurm-${job}_1.out"

"$OCTOFLY" merge out -o out
"$OCTOFLY" render "${flight[@]}" -o whole
# The records have the pixels' hashes, and merge has checked the files against those.
python3 - <<'END'
import json
whole, merged = ([[frame[key] for key in ("index", "nodes", "points", "image")]
                  for frame in json.load(open(f"{folder}/run.json"))["frames"]]
                 for folder in ("whole", "out"))
assert len(whole) == 600 and whole == merged
END
echo "passed: the merged shards equal one run"
