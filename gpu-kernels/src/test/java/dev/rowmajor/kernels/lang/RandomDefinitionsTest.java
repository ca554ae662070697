package dev.rowmajor.kernels.lang;

import org.junit.jupiter.api.Test;

class RandomDefinitionsTest {
  @Test
  void generatedCodeAndTheReferenceGiveTheAnswersOfTheDefinition() {
    RandomDefinition.check(Integer.getInteger("rowmajor.test.definitions", 80), Engine.CPU);
  }
}
