# Makes the topics that the arguments describe. Each --topic ends the description of one.
set -euo pipefail

topics() { /opt/kafka/bin/kafka-topics.sh --bootstrap-server "$BOOTSTRAP_SERVER" "$@"; }
configs() { /opt/kafka/bin/kafka-configs.sh --bootstrap-server "$BOOTSTRAP_SERVER" --entity-type topics --entity-name="$topic" "$@"; }

create() {
  topics --create --if-not-exists --topic="$topic" ${partitions:+--partitions="$partitions"} "${settings[@]/#/--config=}"
}

grow() {
  local has=${existing[$topic]}
  if ((${partitions:-has} > has)); then
    # Here the name is a pattern, in which a dot would match other topics.
    topics --alter --topic="${topic//./[.]}" --partitions="$partitions"
    echo "Topic $topic now has $partitions partitions."
  elif ((${partitions:-has} < has)); then
    echo "Topic $topic keeps its $has partitions: Kafka cannot reduce them to $partitions."
  fi
}

configure() {
  local key current
  if ((${#settings[@]} > 0)); then
    printf '%s\n' "${settings[@]//\\/\\\\}" >"${TMPDIR:-/tmp}/topic.properties"
    configs --alter --add-config-file "${TMPDIR:-/tmp}/topic.properties"
  fi
  ((${#dropped[@]} > 0)) || return 0
  # Kafka refuses to delete a setting that the topic does not have.
  current=$(configs --describe)
  for key in "${dropped[@]}"; do
    if [[ $current == *"  $key="* ]]; then
      configs --alter --delete-config="$key"
    fi
  done
}

declare -A existing
described=$(topics --describe)
while read -r _ name rest; do
  if [[ $rest =~ PartitionCount:\ *([0-9]+) ]]; then
    existing[$name]=${BASH_REMATCH[1]}
  fi
done <<<"$described"

partitions='' settings=() dropped=()
for argument; do
  case $argument in
  --partitions=*) partitions=${argument#*=} ;;
  --config=*) settings+=("${argument#*=}") ;;
  --delete-config=*) dropped+=("${argument#*=}") ;;
  --topic=*)
    topic=${argument#*=}
    if [[ -z ${existing[$topic]:-} ]]; then
      create
    else
      grow
      configure
    fi
    partitions='' settings=() dropped=()
    ;;
  esac
done
