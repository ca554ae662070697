package dev.rowmajor.examples;

import java.io.IOException;
import java.io.PrintWriter;
import java.nio.charset.Charset;
import java.util.concurrent.Callable;
import org.apache.logging.log4j.Level;
import org.apache.logging.log4j.core.config.Configurator;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.ArgGroup;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.MaxValuesExceededException;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;

/** The scoring job's command line. */
@Command(
    name = "scripts/score",
    sortOptions = false,
    customSynopsis = "scripts/score [--model <path> --input <path> --output <path> [OPTION]...]",
    description = "Scores files or a table with a model, or with no options the bundled digits.",
    footer =
        "scripts/score passes --master, --conf, --driver-memory, --executor-memory, --jars and --packages on to spark-submit.")
public final class ScoreJob implements Callable<Integer> {
  @ArgGroup(exclusive = false)
  private @Nullable JobOptions options;

  @Option(names = "--verbose", description = "Shows Spark's log, and a failure's stack trace.")
  private boolean verbose;

  @Option(names = "--help", usageHelp = true, description = "Shows this text.")
  boolean help;

  private final PrintWriter out;
  private final PrintWriter errors;

  private ScoreJob(PrintWriter out, PrintWriter errors) {
    this.out = out;
    this.errors = errors;
  }

  /** Runs the job in a session of its own. */
  public static void main(String[] arguments) {
    Charset charset = Charset.defaultCharset();
    int status =
        run(
            new PrintWriter(System.out, true, charset),
            new PrintWriter(System.err, true, charset),
            arguments);
    if (SparkSession.getDefaultSession().isDefined()) {
      SparkSession.getDefaultSession().get().stop();
    }
    // Cluster managers take any exit from a driver for a failure.
    if (status != 0) {
      System.exit(status);
    }
  }

  /** Runs the job in this JVM's session, which it starts if need be, and gives the exit status. */
  static int run(PrintWriter out, PrintWriter errors, String... arguments) {
    ScoreJob job = new ScoreJob(out, errors);
    int status =
        new CommandLine(job)
            .setOut(out)
            .setExpandAtFiles(false)
            .setCaseInsensitiveEnumValuesAllowed(true)
            .setParameterExceptionHandler(
                (failure, given) -> job.fail(describe(failure) + "; see --help", ExitCode.USAGE))
            .setExecutionExceptionHandler(
                (failure, command, parsed) -> {
                  if (job.verbose) {
                    failure.printStackTrace(errors);
                  }
                  return job.fail(Mistake.describe(failure), ExitCode.SOFTWARE);
                })
            .execute(arguments);
    out.flush();
    return status;
  }

  @Override
  public Integer call() throws IOException {
    boolean tables =
        options != null && (options.input.table != null || options.output.table != null);
    SparkSession spark =
        SparkSession.builder().appName("Rowmajor").config(JobSettings.create(tables)).getOrCreate();
    if (!verbose) {
      // Each layer of Spark would log a failure, with its stack trace, before it reaches us.
      Configurator.setAllLevels("org.apache", Level.OFF);
    }
    if (options == null) {
      DigitsSample.run(spark, out);
    } else {
      Scoring.run(spark, options, out);
    }
    return ExitCode.OK;
  }

  private static String describe(ParameterException failure) {
    // For this one, picocli lists every option, twice.
    return failure instanceof MaxValuesExceededException
        ? "an option that takes one value is given twice"
        : String.valueOf(failure.getMessage()).replaceFirst("^Error: ", "");
  }

  private int fail(String message, int status) {
    errors.println("Error: " + message);
    errors.flush();
    return status;
  }
}
