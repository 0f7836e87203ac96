<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
  xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.curfew</groupId>
    <artifactId>curfew-parent</artifactId>
    <version>0.2.0</version>
  </parent>

  <artifactId>curfew-core</artifactId>
  <name>Curfew core</name>
  <description>Deadlines that stop the work: scopes, tasks, fan-out and bulkheads.</description>

  <!-- The tests here need the internals. Those of the public API are in tests/core. -->
  <dependencies>
    <dependency>
      <groupId>net.jqwik</groupId>
      <artifactId>jqwik</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.jetbrains.lincheck</groupId>
      <artifactId>lincheck</artifactId>
      <version>3.7</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <configuration>
          <!-- Lincheck rewrites the classes of its JVM, so no other test shares one with it. -->
          <reuseForks>false</reuseForks>
          <!-- Few stripes on any machine: Lincheck takes a long loop for a livelock. -->
          <argLine>-XX:ActiveProcessorCount=1</argLine>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
