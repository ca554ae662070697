#!/usr/bin/env bash
# The one command of a gpu-check bundle: runs the GPU tests and benchmarks, and prints a table.
# With --rehearsal, the benchmarks do a token amount of work and no figure is shown.
set -uo pipefail
cd "$(dirname "$0")" || exit
mode=${1:-}
mkdir -p logs

# cuBLAS and NVRTC may be on the system's path, in a toolkit, or only in Python's packages.
wheels=$(python3 -c 'import glob, nvidia
print(":".join(lib for path in nvidia.__path__ for lib in glob.glob(path + "/*/lib")))' 2> /dev/null)
export LD_LIBRARY_PATH=${LD_LIBRARY_PATH:+$LD_LIBRARY_PATH:}${wheels:+$wheels:}${CUDA_HOME:-/usr/local/cuda}/lib64
export JAVA_HOME=$PWD/jre SPARK_LOCAL_IP=127.0.0.1
java=(jre/bin/java @jvm-options -XX:MaxRAMPercentage=25 -Drowmajor.test.gpu=real
  -cp "$PWD/lib/*:$PWD/spark-tests:$PWD/spark/jars/*")

failed=0

# report NAME STATUS DETAIL
report() {
  if [[ $2 -eq 0 ]]; then
    printf '%-14s passed  %s\n' "$1" "$3"
  else
    failed=1
    printf '%-14s FAILED  %s; see %s\n' "$1" "$3" "$PWD/logs/$1.log"
    grep -E '^ *=> |^Exception|^Caused by|Error: ' "logs/$1.log" | sort -u | cut -c 1-300 | head -n 5
  fi
}

# run_tests NAME CLASSES: a skipped test fails the run, and so does finding none. ONNX's operator
# cases are not in the bundle.
run_tests() {
  "${java[@]}" org.junit.platform.console.ConsoleLauncher execute --scan-classpath "$2" \
    --include-classname '.*(Test|IT)' --exclude-classname '.*ConformanceTest' --include-tag gpu \
    --fail-if-no-tests --disable-banner --disable-ansi-colors > "logs/$1.log" 2>&1 \
    && ! grep -Eq '\[ +[1-9][0-9]* (tests|containers) (skipped|aborted)' "logs/$1.log"
  report "$1" $? "$(grep -Eo '[0-9]+ tests (successful|failed|skipped|aborted)' "logs/$1.log" | paste -sd , | sed 's/,/, /g')"
}

# run_benchmark NAME CLASS [ARGUMENT...]: leaves what it printed in logs/NAME.out.
run_benchmark() {
  "${java[@]}" "dev.rowmajor.examples.bench.$2" "${@:3}" ${mode:+"$mode"} \
    > "logs/$1.out" 2> "logs/$1.log"
  report "$1" $? "$2"
}

echo "Rowmajor $(cat commit) on $(nvidia-smi --query-gpu=name,driver_version --format=csv,noheader 2> /dev/null || echo 'a host without nvidia-smi')"
run_tests kernel-tests "$(compgen -G "$PWD/lib/*-tests.jar")"
run_tests spark-tests "$PWD/spark-tests"
run_benchmark kernel-speed GpuBenchmark
run_benchmark compiler-speed CompilerBenchmark gpu
if [[ $mode != --rehearsal ]]; then java+=(-Drowmajor.bench.peer=torch_pipeline.py); fi
run_benchmark spark-speed SparkGpuBenchmark
if [[ $mode != --rehearsal && $failed -eq 0 ]]; then
  python3 torch_peer.py < logs/kernel-speed.out || failed=1
  cat logs/compiler-speed.out logs/spark-speed.out
fi
exit "$failed"
