#!/usr/bin/env bash
# Runs a command beside a real sharded GlusterFS, mounted at $FORERUN_BED. Each brick is a network namespace behind a
# link of its own, shaped to a rate, and may wait before every read and write. Shards are 4 MiB. The traffic, the mount
# and the data end with the command. Needs root. Example: files.sh 4 400mbit 0 sh -c 'ls $FORERUN_BED'
set -euo pipefail

if (($# < 4 || EUID != 0)); then
  echo "usage, as root: $0 BRICKS RATE DELAY_US COMMAND..., with a RATE such as 400mbit or 1gbit" >&2
  exit 2
fi
if [[ $1 != --inside ]]; then
  home=$(mktemp -d)
  trap 'rm -rf --one-file-system "$home"' EXIT
  # The daemons end with the namespace of their process ids.
  unshare --net --mount --pid --fork --kill-child --mount-proc "$BASH" "$0" --inside "$home" "$@"
  exit
fi
home=$2 bricks=$3 delay=$5
shape=(root tbf rate "$4" burst 20000 limit 16m)
shift 5

# Prints one translator of a volume file: its name, its type, what lies below it, and options as KEY=VALUE.
translator() {
  printf 'volume %s\n  type %s\n' "$1" "$2"
  [[ -z $3 ]] || echo "  subvolumes $3"
  for option in "${@:4}"; do echo "  option ${option/=/ }"; done
  echo end-volume
}

mkdir -p /run/netns "$home/mount"
mount -t tmpfs tmpfs /run/netns
ip link set lo up
volume=$(cat /proc/sys/kernel/random/uuid)
for brick in $(seq "$bricks"); do
  near=10.78.$brick.1 far=10.78.$brick.2 data=$home/brick$brick
  ip netns add "brick$brick"
  ip link add "port$brick" mtu 9000 type veth peer name eth0 mtu 9000 netns "brick$brick"
  for side in "ip:port$brick:$near" "ip -n brick$brick:eth0:$far"; do
    IFS=: read -r ip device address <<<"$side"
    $ip link set lo up
    $ip address add "$address/24" dev "$device"
    $ip link set "$device" up
    $ip route change "10.78.$brick.0/24" dev "$device" congctl reno
    ${ip/ip/tc} qdisc add dev "$device" "${shape[@]}"
  done

  mkdir -p "$data/.glusterfs/indices"
  setfattr -n trusted.glusterfs.volume-id -v "0x${volume//-/}" "$data"
  {
    translator disk storage/posix "" "directory=$data" "volume-id=$volume" health-check-interval=0
    translator delay debug/delay-gen disk "delay-percentage=$((delay > 0 ? 100 : 0))" "delay-duration=$delay" enable=read,write
    translator locks features/locks delay
    translator threads performance/io-threads locks
    translator "$data" debug/io-stats threads
    translator server protocol/server "$data" transport-type=tcp transport.address-family=inet \
      "transport.socket.bind-address=$far" transport.socket.listen-port=24100 "auth.addr.$data.allow=$near" \
      "auth-path=$data" rpc-auth-allow-insecure=on
  } >"$data.vol"
  nsenter --net="/run/netns/brick$brick" glusterfsd -f "$data.vol" -p "$data.pid" -l "$data.log"
  translator "brick$brick" protocol/client "" transport-type=tcp transport.address-family=inet "remote-host=$far" \
    remote-port=24100 "remote-subvolume=$data" >>"$home/client.vol"
done
{
  translator spread cluster/distribute "$(seq -f 'brick%g' -s ' ' "$bricks")"
  translator shards features/shard spread shard-block-size=4MB
  translator top debug/io-stats shards
} >>"$home/client.vol"
glusterfs -f "$home/client.vol" -p "$home/client.pid" -l "$home/client.log" "$home/mount"
if ! mountpoint -q "$home/mount"; then
  grep ' E ' "$home/client.log" >&2
  exit 1
fi

export FORERUN_BED=$home/mount OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
"$@"
