package dev.rowmajor.spark;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rowmajor.kernels.DeviceChoice;
import dev.rowmajor.kernels.Dispatcher;
import dev.rowmajor.kernels.runtime.Program;
import dev.rowmajor.kernels.tensor.Shape;
import dev.rowmajor.kernels.testing.Case;
import dev.rowmajor.kernels.testing.Cases;
import dev.rowmajor.kernels.testing.ChildJvm;
import dev.rowmajor.kernels.testing.TestGpu;
import java.io.File;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The shaded jar's native libraries, where others are loading them too. */
@Tag("gpu")
final class NativeLoadingIT {
  @TempDir Path temp;

  /** Scores on the GPU, and says so. */
  public static final class Scorer {
    public static void main(String[] arguments) {
      Case sample = Cases.perceptron(Case.SEED, 8, 4, 2);
      try (Program program =
          Dispatcher.shared().open(sample.graph(), List.of(Shape.of(8)), DeviceChoice.GPU)) {
        sample.check(program, 7);
        System.out.println("scored in " + Dispatcher.class.getClassLoader().getName());
      }
    }
  }

  /** Scores in each of two class loaders that share none of Rowmajor, JCuda and JNA. */
  static final class TwoLoaders {
    public static void main(String[] arguments) throws Exception {
      List<URL> classPath = new ArrayList<>();
      for (String entry : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
        classPath.add(Path.of(entry).toUri().toURL());
      }
      try (URLClassLoader first = loader("first", classPath);
          URLClassLoader second = loader("second", classPath)) {
        for (ClassLoader loader : List.of(first, second, first)) {
          loader
              .loadClass(Scorer.class.getName())
              .getMethod("main", String[].class)
              .invoke(null, (Object) arguments);
        }
      }
    }

    private static URLClassLoader loader(String name, List<URL> classPath) {
      return new URLClassLoader(
          name, classPath.toArray(URL[]::new), ClassLoader.getPlatformClassLoader());
    }
  }

  @Test
  void inTwoClassLoadersOfOneJvm() throws Exception {
    assertThat(ChildJvm.start(TwoLoaders.class, TestGpu.environment()).output())
        .containsSubsequence("scored in first", "scored in second", "scored in first");
  }

  /** On a cluster, Spark's own class path comes before a user's jars. */
  @Test
  void behindAnOlderJna() throws Exception {
    Path older = Path.of(NativeLoadingIT.class.getResource("/jna-5.2.0.jar").toURI());
    String classPath = older + File.pathSeparator + System.getProperty("java.class.path");
    assertThat(
            ChildJvm.start(
                    Scorer.class,
                    TestGpu.environment(),
                    "--class-path=" + classPath,
                    "-Djna.debug_load.jna=true")
                .output())
        .contains("jna-5.2.0.jar", "scored in");
  }

  @Test
  void inEightJvmsAtOnceBesideAPlantedLibrary() throws Exception {
    Path planted = Files.writeString(temp.resolve("libJCudaDriver-12.6.0-linux-x86_64.so"), "junk");
    List<ChildJvm> jvms = new ArrayList<>();
    for (int count = 0; count < 8; count++) {
      jvms.add(
          ChildJvm.start(
              Scorer.class,
              TestGpu.environment(),
              "-Djava.io.tmpdir=" + temp,
              "-Djna.tmpdir=" + temp));
    }
    for (ChildJvm jvm : jvms) {
      assertThat(jvm.output()).contains("scored in");
    }
    assertThat(temp.toFile().listFiles()).containsExactly(planted.toFile());
  }
}
