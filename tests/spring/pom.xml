<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
  xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.curfew</groupId>
    <artifactId>curfew-tests</artifactId>
    <version>0.2.0</version>
  </parent>

  <artifactId>tests-spring</artifactId>
  <packaging>pom</packaging>
  <description>One suite, in src/test, run against the one starter jar on each Boot line and container.</description>

  <modules>
    <module>boot3</module>
    <module>boot4</module>
  </modules>

  <dependencies>
    <dependency>
      <groupId>dev.curfew</groupId>
      <artifactId>curfew-spring-boot-starter</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <pluginManagement>
      <plugins>
        <!-- Each container runs with the other off the class path, as in an application. -->
        <plugin>
          <artifactId>maven-surefire-plugin</artifactId>
          <configuration>
            <argLine>-XX:TieredStopAtLevel=1 -XX:+UseSerialGC</argLine>
          </configuration>
          <executions>
            <execution>
              <id>default-test</id>
              <phase>none</phase>
            </execution>
            <execution>
              <id>tomcat</id>
              <goals>
                <goal>test</goal>
              </goals>
              <configuration>
                <reportNameSuffix>tomcat</reportNameSuffix>
                <systemPropertyVariables>
                  <container>tomcat</container>
                  <boot>${spring-boot.version}</boot>
                </systemPropertyVariables>
                <classpathDependencyExcludes>
                  <exclude>org.eclipse.jetty:jetty-server</exclude>
                  <exclude>org.eclipse.jetty.ee*:*</exclude>
                  <exclude>org.springframework.boot:spring-boot-jetty</exclude>
                </classpathDependencyExcludes>
              </configuration>
            </execution>
            <execution>
              <id>jetty</id>
              <goals>
                <goal>test</goal>
              </goals>
              <configuration>
                <reportNameSuffix>jetty</reportNameSuffix>
                <systemPropertyVariables>
                  <container>jetty</container>
                  <boot>${spring-boot.version}</boot>
                </systemPropertyVariables>
                <classpathDependencyExcludes>
                  <exclude>org.apache.tomcat.embed:tomcat-embed-core</exclude>
                  <exclude>org.apache.tomcat.embed:tomcat-embed-websocket</exclude>
                  <exclude>org.springframework.boot:spring-boot-tomcat</exclude>
                </classpathDependencyExcludes>
              </configuration>
            </execution>
          </executions>
        </plugin>
      </plugins>
    </pluginManagement>
  </build>
</project>
