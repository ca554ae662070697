<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0"
    xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.rowmajor</groupId>
    <artifactId>rowmajor-parent</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>spark-ops</artifactId>
  <description>The Spark extension: functions, the plan rule and the batch operator.</description>

  <properties>
    <!-- Each Spark line builds in its own folder, so neither ever sees the other's classes. -->
    <line.directory>${project.build.directory}/${spark.line}</line.directory>
    <skipped.tag>slow</skipped.tag>
    <skip.huge>false</skip.huge>
  </properties>

  <dependencies>
    <dependency>
      <groupId>org.apache.spark</groupId>
      <artifactId>spark-sql_${scala.binary.version}</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.rowmajor</groupId>
      <artifactId>gpu-kernels</artifactId>
      <version>${project.version}</version>
      <!-- Spark supplies these, each line in its own versions. -->
      <exclusions>
        <exclusion>
          <groupId>org.codehaus.janino</groupId>
          <artifactId>*</artifactId>
        </exclusion>
        <exclusion>
          <groupId>com.fasterxml.jackson.core</groupId>
          <artifactId>*</artifactId>
        </exclusion>
        <exclusion>
          <groupId>org.slf4j</groupId>
          <artifactId>*</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <!-- The version that the ONNX classes were generated for, where Spark's would win. -->
    <dependency>
      <groupId>com.google.protobuf</groupId>
      <artifactId>protobuf-java</artifactId>
      <version>3.25.6</version>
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
    <dependency>
      <groupId>org.apache.spark</groupId>
      <artifactId>spark-mllib_${scala.binary.version}</artifactId>
      <version>${spark.version}</version>
      <scope>provided</scope>
    </dependency>
  </dependencies>

  <build>
    <outputDirectory>${line.directory}/classes</outputDirectory>
    <testOutputDirectory>${line.directory}/test-classes</testOutputDirectory>
    <finalName>rowmajor-${spark.line}-${project.version}</finalName>

    <plugins>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <configuration>
          <!-- Or a second build would take the shaded jar for this one, and shade it again. -->
          <forceCreation>true</forceCreation>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-shade-plugin</artifactId>
        <executions>
          <execution>
            <goals>
              <goal>shade</goal>
            </goals>
            <configuration>
              <createDependencyReducedPom>false</createDependencyReducedPom>
              <artifactSet>
                <includes>
                  <include>dev.rowmajor:gpu-kernels</include>
                  <include>org.jcuda:*</include>
                  <include>net.java.dev.jna:jna</include>
                  <include>com.google.protobuf:protobuf-java</include>
                  <include>org.tribuo:tribuo-util-onnx</include>
                  <include>com.github.ben-manes.caffeine:caffeine</include>
                  <include>org.apache.commons:commons-numbers-*</include>
                </includes>
              </artifactSet>
              <!-- JCuda and JNA keep their names, which their native code refers to. -->
              <relocations>
                <relocation>
                  <pattern>com.google.protobuf</pattern>
                  <shadedPattern>dev.rowmajor.shaded.protobuf</shadedPattern>
                </relocation>
                <relocation>
                  <pattern>ai.onnx.proto</pattern>
                  <shadedPattern>dev.rowmajor.shaded.onnx</shadedPattern>
                </relocation>
                <relocation>
                  <pattern>com.github.benmanes.caffeine</pattern>
                  <shadedPattern>dev.rowmajor.shaded.caffeine</shadedPattern>
                </relocation>
                <relocation>
                  <pattern>org.apache.commons.numbers</pattern>
                  <shadedPattern>dev.rowmajor.shaded.numbers</shadedPattern>
                </relocation>
              </relocations>
              <filters>
                <filter>
                  <artifact>*:*</artifact>
                  <excludes>
                    <exclude>**/module-info.class</exclude>
                    <exclude>META-INF/MANIFEST.MF</exclude>
                    <exclude>META-INF/maven/**</exclude>
                    <exclude>google/protobuf/**</exclude>
                    <exclude>org/tribuo/**</exclude>
                  </excludes>
                </filter>
                <filter>
                  <artifact>org.jcuda:jcuda</artifact>
                  <excludes>
                    <!-- gpu-kernels has a loader that is safe when JVMs share a temp folder. -->
                    <exclude>jcuda/LibUtilsCuda.class</exclude>
                  </excludes>
                </filter>
                <filter>
                  <artifact>org.jcuda:jcuda-natives</artifact>
                  <includes>
                    <include>lib/libJCudaDriver-*</include>
                  </includes>
                </filter>
              </filters>
              <transformers>
                <transformer implementation="org.apache.maven.plugins.shade.resource.AppendingTransformer">
                  <resource>META-INF/LICENSE</resource>
                </transformer>
                <transformer implementation="org.apache.maven.plugins.shade.resource.AppendingTransformer">
                  <resource>META-INF/NOTICE</resource>
                </transformer>
              </transformers>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <configuration>
          <!-- These tests are too short for the optimising compiler to repay its time. -->
          <argLine>${spark.jvm.options} -Xmx2g -XX:TieredStopAtLevel=1 -XX:ReservedCodeCacheSize=240m</argLine>
          <environmentVariables>
            <SPARK_LOCAL_IP>127.0.0.1</SPARK_LOCAL_IP>
            <!-- These tests are of a machine without a GPU, whatever this one has. -->
            <CUDA_VISIBLE_DEVICES>-1</CUDA_VISIBLE_DEVICES>
          </environmentVariables>
        </configuration>
      </plugin>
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
          <argLine>${spark.jvm.options} -Xmx2g</argLine>
          <excludedGroups>${skipped.tag}</excludedGroups>
          <!-- A JVM finds its GPUs once, and a test may break them for good. -->
          <reuseForks>false</reuseForks>
          <forkCount>2</forkCount>
          <!-- The shaded jar has these, so a gap in it must not be filled from elsewhere. -->
          <classpathDependencyExcludes>
            <exclude>dev.rowmajor:gpu-kernels:jar:</exclude>
            <exclude>org.jcuda:*</exclude>
            <exclude>net.java.dev.jna:jna</exclude>
            <exclude>org.tribuo:*</exclude>
            <exclude>com.github.ben-manes.caffeine:caffeine</exclude>
            <exclude>org.apache.commons:commons-numbers-*</exclude>
          </classpathDependencyExcludes>
          <environmentVariables>
            <SPARK_LOCAL_IP>127.0.0.1</SPARK_LOCAL_IP>
          </environmentVariables>
        </configuration>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <profile>
      <id>slow</id>
      <properties>
        <skipped.tag>huge</skipped.tag>
      </properties>
      <build>
        <plugins>
          <plugin>
            <artifactId>maven-failsafe-plugin</artifactId>
            <executions>
              <!-- Alone, since its driver and its executor take 16 GiB between them. -->
              <execution>
                <id>huge</id>
                <goals>
                  <goal>integration-test</goal>
                </goals>
                <configuration>
                  <skipITs>${skip.huge}</skipITs>
                  <argLine>${spark.jvm.options} -Xmx6g</argLine>
                  <groups>huge</groups>
                  <excludedGroups combine.self="override"/>
                </configuration>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>
    <profile>
      <id>spark3</id>
      <properties>
        <skip.huge>true</skip.huge>
      </properties>
    </profile>
  </profiles>
</project>
