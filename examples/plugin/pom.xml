<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0"
    xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.rowmajor</groupId>
    <artifactId>rowmajor-parent</artifactId>
    <version>0.1.0</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>

  <artifactId>example-plugin</artifactId>
  <description>A user's jar of operators and kernels, to copy.</description>

  <properties>
    <maven.install.skip>true</maven.install.skip>
  </properties>

  <dependencies>
    <!-- All that a plugin needs. At run time, these classes come from the Rowmajor jar. -->
    <dependency>
      <groupId>dev.rowmajor</groupId>
      <artifactId>gpu-kernels</artifactId>
      <version>${project.version}</version>
      <scope>provided</scope>
      <exclusions>
        <exclusion>
          <groupId>*</groupId>
          <artifactId>*</artifactId>
        </exclusion>
      </exclusions>
    </dependency>

    <!-- The rest of this file is for the test on real executors. -->
    <dependency>
      <groupId>org.apache.spark</groupId>
      <artifactId>spark-sql_${scala.binary.version}</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>dev.rowmajor</groupId>
      <artifactId>spark-ops</artifactId>
      <version>${project.version}</version>
      <scope>test</scope>
      <exclusions>
        <exclusion>
          <groupId>*</groupId>
          <artifactId>*</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>dev.rowmajor</groupId>
      <artifactId>gpu-kernels</artifactId>
      <version>${project.version}</version>
      <type>test-jar</type>
      <scope>test</scope>
      <exclusions>
        <exclusion>
          <groupId>*</groupId>
          <artifactId>*</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
  </dependencies>

  <build>
    <testOutputDirectory>${project.build.directory}/${spark.line}/test-classes</testOutputDirectory>

    <plugins>
      <plugin>
        <artifactId>maven-failsafe-plugin</artifactId>
        <executions>
          <execution>
            <goals>
              <goal>integration-test</goal>
              <goal>verify</goal>
            </goals>
          </execution>
        </executions>
        <configuration>
          <argLine>${spark.jvm.options} -XX:TieredStopAtLevel=1</argLine>
          <!-- The plugin is on no class path, and gpu-kernels comes only from the shaded jar. -->
          <classesDirectory>${project.build.testOutputDirectory}</classesDirectory>
          <classpathDependencyExcludes>
            <exclude>dev.rowmajor:gpu-kernels:jar:</exclude>
          </classpathDependencyExcludes>
          <systemPropertyVariables>
            <plugin.jar>${project.build.directory}/${project.build.finalName}.jar</plugin.jar>
          </systemPropertyVariables>
          <environmentVariables>
            <SPARK_LOCAL_IP>127.0.0.1</SPARK_LOCAL_IP>
            <SPARK_SCALA_VERSION>${scala.binary.version}</SPARK_SCALA_VERSION>
          </environmentVariables>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
