package dev.rowmajor.examples.bench;

import static java.util.stream.Collectors.joining;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.Optional;
import java.util.stream.Stream;

/** A Python process that takes its turns beside ours: it answers each line with one of its own. */
final class PythonPeer implements AutoCloseable {
  private final Process process;
  private final BufferedReader answers;
  private final PrintStream requests;

  private PythonPeer(String script) throws IOException {
    process =
        new ProcessBuilder(System.getenv().getOrDefault("PYTHON", "python3"), script)
            .redirectError(ProcessBuilder.Redirect.INHERIT)
            .start();
    answers = process.inputReader(StandardCharsets.UTF_8);
    requests = new PrintStream(process.getOutputStream(), true, StandardCharsets.UTF_8);
  }

  /** The script that the property {@code rowmajor.bench.peer} names, if there is one. */
  static Optional<PythonPeer> start() throws IOException {
    String script = System.getProperty("rowmajor.bench.peer", "");
    return script.isEmpty() ? Optional.empty() : Optional.of(new PythonPeer(script));
  }

  String ask(Object... words) {
    requests.println(Stream.of(words).map(Object::toString).collect(joining("\t")));
    try {
      return Optional.ofNullable(answers.readLine())
          .orElseThrow(() -> new IOException("the Python peer has ended"));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void close() {
    requests.close();
    process.onExit().join();
  }
}
