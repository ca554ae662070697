package dev.rowmajor.spark;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.util.List;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.junit.jupiter.api.Test;

final class ShadedJarIT {
  @Test
  void holdsOnlyOurClassesAndTheNativeBindings() throws Exception {
    File file =
        new File(Rowmajor.class.getProtectionDomain().getCodeSource().getLocation().toURI());
    assertThat(file.getName()).matches("rowmajor-spark[34]-.*\\.jar");
    assertThat(file.length()).isLessThan(15_000_000);
    try (ZipFile jar = new ZipFile(file)) {
      List<String> names =
          jar.stream().filter(e -> !e.isDirectory()).map(ZipEntry::getName).toList();
      assertThat(names)
          .allMatch(
              name ->
                  name.matches(
                      "(dev/rowmajor/|jcuda/|com/sun/jna/|META-INF/|lib/libJCudaDriver-).*"))
          .contains("META-INF/THIRD-PARTY.txt", "META-INF/LICENSE", "META-INF/NOTICE")
          .anyMatch(name -> name.startsWith("lib/libJCudaDriver-"))
          .anyMatch(name -> name.startsWith("dev/rowmajor/shaded/protobuf/"));
    }
  }
}
