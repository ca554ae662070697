# shellcheck shell=bash
# What the scripts share: choosing a Spark, building for it, and submitting to it.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)

# The Spark line to build for: that of $SPARK_HOME, or else $ROWMAJOR_SPARK_LINE, or else spark4.
line=${ROWMAJOR_SPARK_LINE:-spark4}
if [[ -n ${SPARK_HOME:-} ]]; then
  if [[ ! -x $SPARK_HOME/bin/spark-submit ]]; then
    echo "Error: SPARK_HOME is $SPARK_HOME, which has no bin/spark-submit." >&2
    exit 1
  fi
  line=spark4
  if compgen -G "$SPARK_HOME/jars/spark-core_2.12-*" > /dev/null; then line=spark3; fi
fi

# Spark's jars from Maven, which the build lays out like a distribution's.
maven_spark=$root/examples/target/$line/home

# build PATTERN [MAVEN OPTION...]: prints the jar that matches, built afresh if any source is newer.
build() {
  local pattern="${1%.jar}[0-9].jar" jar # That leaves out the jars of sources and Javadoc.
  shift
  jar=$(compgen -G "$root/$pattern" | tail -n 1) || true
  if [[ -z $jar ]] || [[ -n $(find "$root" -name target -prune -o -name .git -prune -o -type f \
    \( -name pom.xml -o -path '*/src/main/*' \) -newer "$jar" -print | head -n 1) ]]; then
    echo "Building Rowmajor for $line. The first build also downloads Spark." >&2
    if [[ $line == spark3 ]]; then set -- -Pspark3 "$@"; fi
    rm -rf "$maven_spark"
    (cd "$root" && mvn --batch-mode --quiet -DskipTests "$@" package) >&2 || return
    jar=$(compgen -G "$root/$pattern" | tail -n 1)
  fi
  echo "$jar"
}

# submit ARGUMENT...: becomes spark-submit.
submit() {
  # Spark 3.5 does not give the driver this flag, and it does no harm twice.
  export SPARK_SUBMIT_OPTS="--add-modules=jdk.incubator.vector ${SPARK_SUBMIT_OPTS:-}"
  if [[ -n ${SPARK_HOME:-} ]]; then
    exec "$SPARK_HOME/bin/spark-submit" "$@"
  fi
  launch "$@"
}

# launch ARGUMENT...: becomes spark-submit for the jars in $maven_spark. Maven has no such script,
# but it has the launcher that the script asks for its command.
launch() {
  export SPARK_HOME=$maven_spark SPARK_CONF_DIR=${SPARK_CONF_DIR:-$root/scripts/lib/conf}
  export SPARK_SCALA_VERSION=2.13
  if [[ $line == spark3 ]]; then SPARK_SCALA_VERSION=2.12; fi
  local command=() word
  while IFS= read -r -d '' word; do
    # A line with nothing in it marks the start of the command.
    if [[ ${#command[@]} -gt 0 ]]; then
      command+=("$word")
    elif [[ -n $word ]]; then
      command=("${word#$'\n'}")
    fi
  done < <("${JAVA_HOME:+$JAVA_HOME/bin/}java" -cp "$SPARK_HOME/jars/*" \
    org.apache.spark.launcher.Main org.apache.spark.deploy.SparkSubmit "$@")
  exec "${command[@]:?Spark\'s launcher failed}"
}
