#!/usr/bin/env bash
# Starts an interpreter for the server, in the place of the script in a Zeppelin distribution.
set -euo pipefail
unset SPARK_HOME
while getopts d:c:p:r:i:l:g: option; do
  case $option in
    d) folder=$OPTARG ;;
    c) host=$OPTARG ;;
    p) port=$OPTARG ;;
    r) range=$OPTARG ;;
    i) group=$OPTARG ;;
    g) name=$OPTARG ;;
    *) ;;
  esac
done
main=org.apache.zeppelin.interpreter.remote.RemoteInterpreterServer
if [[ $name != spark ]]; then
  exec java -cp "$ZEPPELIN_HOME/conf:$ZEPPELIN_HOME/lib/*" "$main" "$host" "$port" "$group" "$range"
fi

# shellcheck source=scripts/lib/spark.sh
source "$ROWMAJOR_HOME/scripts/lib/spark.sh"
IFS='|' read -r -a settings <<< "$ZEPPELIN_SPARK_CONF"
maven_spark=$ZEPPELIN_HOME/spark
launch --class "$main" "${settings[@]}" \
  --driver-class-path "$folder/*:$folder/scala-2.12/*:$ZEPPELIN_HOME/interpreter/*" \
  "$folder"/spark-interpreter-*.jar "$host" "$port" "$group" "$range"
