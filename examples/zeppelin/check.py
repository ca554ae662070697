"""Runs the note on the Zeppelin in the working directory. scripts/zeppelin-check runs this."""

import json
import os
import re
import subprocess
import sys
import time
import urllib.error
import urllib.request
import zipfile
from pathlib import Path
from typing import Any

PORT = 8080

# The type of each paragraph's result, and a pattern in it.
EXPECTED = {
    "Score dense models with Rowmajor": ("HTML", "handwritten digits"),
    "Set-up": None,
    "Load and describe a model": ("TEXT", r"pixels: float32\[64\](.|\n)*Parameters: \d"),
    "Score from Scala": ("TABLE", r"^id\tlabel\tpredicted\tprobability(\n\d+\t\d\t\d\t[\d.]+){10}"),
    "Score from SQL": ("TABLE", r"^correct\ttotal\n186\t200\n"),
    "Right and wrong answers for each digit": ("TABLE", r"wrong(\n\d\t\d+\t\d+){10}\n"),
    "A comprehension: the ink in each image": ("TABLE", r"inked_pixels(\n\d+\t[2-4]\d){5}\n"),
    "Devices": ("TABLE", r"\tcpu\tcpu \(\d+-bit vectors\)\ttrue"),
    "Kernels": ("TABLE", r"\tdense\tcpu\tvector-product\t"),
}

# Directives in a name and in data, on their way through a table, an explanation and an error. The
# braces keep Scala from printing the values itself.
HOSTILE = r'''%spark
locally {
val text = "%html <b>x</b>\n%html <b>y</b>"
val odd = spark.range(2).select(lit(text).as("a"), array(col("id")).as(text))
println(Notebook.table(odd, 2))
println("%text " + dev.rowmajor.spark.Rowmajor.explain(odd.select(softmax(odd(text)))))
scala.util.Try(Model.load(spark, text.drop(5))).failed.foreach(e => println(e.getMessage))
}
'''


def call(method: str, path: str, body: object = None) -> Any:  # noqa: ANN401
    data = None if body is None else json.dumps(body).encode()
    request = urllib.request.Request(f"http://127.0.0.1:{PORT}/api/{path}", data, method=method)
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with opener.open(request, timeout=300) as reply:
        return json.load(reply).get("body")


def start_server(checkout: str) -> None:
    home = Path.cwd()
    with zipfile.ZipFile(next(home.glob("interpreter/spark/spark-interpreter-*.jar"))) as jar:
        interpreters = json.loads(jar.read("interpreter-setting.json"))
    kept = [one for one in interpreters if one["name"] in ("spark", "sql")]
    (home / "interpreter/spark/interpreter-setting.json").write_text(json.dumps(kept))
    settings = {
        "server.addr": "127.0.0.1",
        "server.port": PORT,
        "war": home / "web",
        "angular.war": home / "web",
        "search.enable": "false",
        "notebook.storage": "org.apache.zeppelin.notebook.repo.VFSNotebookRepo",
        "helium.registry": "helium",
        "interpreter.dep.mvnRepo": (home / "repository").as_uri(),
    }
    environment = {
        "PATH": os.environ["PATH"],
        "ROWMAJOR_HOME": checkout,
        "ROWMAJOR_SPARK_LINE": "spark3",
        "SPARK_HOME": str(home / "spark"),
        "SPARK_LOCAL_IP": "127.0.0.1",
        "ZEPPELIN_HOME": str(home),
        "ZEPPELIN_IDENT_STRING": "check",
        "ZEPPELIN_LOCAL_IP": "127.0.0.1",
    }
    command = ["java", "--add-opens=java.base/java.lang=ALL-UNNAMED", "-cp", "conf:lib/*"]
    command += [f"-Dzeppelin.{key}={value}" for key, value in settings.items()]
    with open("server.log", "w") as log:
        server = subprocess.Popen(
            [*command, "org.apache.zeppelin.server.ZeppelinServer"],
            env=environment,
            stdout=log,
            stderr=log,
        )
    deadline = time.monotonic() + 120
    while server.poll() is None and time.monotonic() < deadline:
        try:
            return configure_spark()
        except urllib.error.URLError:
            time.sleep(1)
    fail("Zeppelin did not start")


def configure_spark() -> None:
    """Sets what only this server needs, so that the note need not."""
    setting = call("GET", "interpreter/setting/spark")
    for name, value in {
        "spark.master": "local[2]",
        "spark.ui.enabled": "false",
        "zeppelin.spark.useHiveContext": "false",
        "zeppelin.spark.scala.color": "false",
        "zeppelin.spark.enableSupportedVersionCheck": "false",
    }.items():
        setting["properties"][name] = {"name": name, "value": value, "type": "string"}
    call("PUT", "interpreter/setting/spark", setting)


def fail(problem: str) -> None:
    sys.exit(f"{Path('server.log').read_text()[-6000:]}\nError: {problem}")


def run(note: str) -> list[dict]:
    """Runs every paragraph. The server answers OK even if one fails."""
    call("POST", f"notebook/job/{note}?blocking=true")
    paragraphs = [one for one in call("GET", f"notebook/{note}")["paragraphs"] if one.get("title")]
    for paragraph in paragraphs:
        if paragraph["status"] != "FINISHED":
            fail(f"a paragraph did not finish: {paragraph}")
    return paragraphs


def check(paragraphs: list[dict]) -> None:
    if [paragraph["title"] for paragraph in paragraphs] != list(EXPECTED):
        fail("the note's paragraphs are not the expected ones")
    for paragraph in paragraphs:
        results = paragraph["results"]["msg"]
        expected = EXPECTED[paragraph["title"]]
        if expected and not any(
            result["type"] == expected[0] and re.search(expected[1], result["data"])
            for result in results
        ):
            fail(f"'{paragraph['title']}' should give {expected}, but gave {results}")
    if "multiBarChart" not in json.dumps([paragraph["config"] for paragraph in paragraphs]):
        fail("the chart's settings are lost")


def main(checkout: str) -> None:
    start_server(checkout)
    text = Path(checkout, "examples/zeppelin/Rowmajor.zpln").read_text()
    note = call("POST", "notebook/import", json.loads(text.replace("/opt/rowmajor", checkout)))
    check(run(note))

    call("POST", f"notebook/{note}/paragraph", {"title": "Hostile", "text": HOSTILE})
    *again, hostile = run(note)
    check(again)
    results = hostile["results"]["msg"]
    shown = "".join(result["data"] for result in results)
    if {result["type"] for result in results} != {"TABLE", "TEXT"} or "\t%html" in shown:
        fail(f"a name or a value did not stay text: {results}")
    print(f"Zeppelin {call('GET', 'version')['version']}: the note ran twice, with right results.")


if __name__ == "__main__":
    main(sys.argv[1])
