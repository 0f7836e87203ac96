<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
  xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.curfew</groupId>
    <artifactId>curfew-tests</artifactId>
    <version>0.2.0</version>
  </parent>

  <artifactId>tests-core</artifactId>
  <description>The core's guarantees, checked through its public API alone.</description>

  <dependencies>
    <dependency>
      <groupId>net.jqwik</groupId>
      <artifactId>jqwik</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>ch.qos.logback</groupId>
      <artifactId>logback-classic</artifactId>
      <version>1.6.8</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <profiles>
    <!-- Mutates the core and runs these tests on each mutant. The report is in target/pit-reports.
      The whole core takes hours, so name some classes with -Dmutate. -->
    <profile>
      <id>pit</id>
      <properties>
        <mutate>~^dev\.curfew\.([A-Z]|internal\.|spi\.).*</mutate>
      </properties>
      <build>
        <plugins>
          <plugin>
            <groupId>org.pitest</groupId>
            <artifactId>pitest-maven</artifactId>
            <version>1.30.2</version>
            <dependencies>
              <dependency>
                <groupId>org.pitest</groupId>
                <artifactId>pitest-junit5-plugin</artifactId>
                <version>1.2.3</version>
              </dependency>
            </dependencies>
            <configuration>
              <crossModule>true</crossModule>
              <targetClasses>${mutate}</targetClasses>
              <targetTests>dev.curfew.tests.*Test</targetTests>
              <!-- What these catch depends on the schedule. -->
              <excludedTestClasses>*RaceTest,*PropertiesTest</excludedTestClasses>
              <parseSurefireConfig>false</parseSurefireConfig>
              <threads>4</threads>
            </configuration>
            <executions>
              <execution>
                <phase>process-test-classes</phase>
                <goals>
                  <goal>mutationCoverage</goal>
                </goals>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>
