<?xml version="1.0" encoding="UTF-8"?>
<!-- The published POM. The jar holds all that Spark does not supply, so it has no dependencies. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>dev.rowmajor</groupId>
  <artifactId>rowmajor-${spark.line}</artifactId>
  <version>${project.version}</version>
  <name>Rowmajor</name>
  <description>${project.parent.description}</description>
</project>
