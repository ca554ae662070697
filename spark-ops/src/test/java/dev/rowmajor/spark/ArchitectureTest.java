package dev.rowmajor.spark;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

final class ArchitectureTest {
  private static final JavaClasses PRODUCT =
      new ClassFileImporter()
          .importUrl(Rowmajor.class.getProtectionDomain().getCodeSource().getLocation());

  @Test
  void eachPackageUsesOnlyThoseBelowIt() {
    List<String> above = new ArrayList<>(List.of("dev.rowmajor.spark"));
    for (String layer :
        List.of(
            "inspect",
            "plan",
            "parquet",
            "execution",
            "expression",
            "files",
            "ml",
            "executor",
            "column",
            "tree",
            "shim")) {
      String name = "dev.rowmajor.spark." + layer;
      noClasses()
          .that()
          .resideInAPackage(name)
          .should()
          .dependOnClassesThat()
          .resideInAnyPackage(above.toArray(String[]::new))
          .check(PRODUCT);
      above.add(name);
    }
  }

  @Test
  void arithmeticAndDevicesAreLeftToTheKernels() {
    noClasses()
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage(
            "dev.rowmajor.kernels.cpu..",
            "dev.rowmajor.kernels.cuda..",
            "dev.rowmajor.kernels.loop..",
            "jdk.incubator.vector..",
            "jcuda..",
            "com.sun.jna..")
        .check(PRODUCT);
  }

  @Test
  void onlyTheExecutorPackageRunsPrograms() {
    noClasses()
        .that()
        .resideOutsideOfPackage("dev.rowmajor.spark.executor")
        .should()
        .dependOnClassesThat()
        .resideInAPackage("dev.rowmajor.kernels.runtime")
        .check(PRODUCT);
  }

  @Test
  void mllibNeedNotBePresent() {
    noClasses()
        .that()
        .resideOutsideOfPackage("dev.rowmajor.spark.ml")
        .and()
        .haveNameNotMatching(".*RowmajorModel.*")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("org.apache.spark.ml..", "org.apache.spark.mllib..")
        .check(PRODUCT);
  }
}
