<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.rowcast</groupId>
    <artifactId>rowcast</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>
  <artifactId>rowcast-bench</artifactId>
  <description>Times the program beside PostgreSQL's own ways of copying rows</description>

  <dependencies>
    <dependency>
      <groupId>io.rowcast</groupId>
      <artifactId>rowcast-testkit</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>io.rowcast</groupId>
      <artifactId>rowcast-router</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>io.rowcast</groupId>
      <artifactId>rowcast-node</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>io.rowcast</groupId>
      <artifactId>rowcast-capture</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>info.picocli</groupId>
      <artifactId>picocli</artifactId>
    </dependency>
    <!-- The test kit waits for its servers with it. -->
    <dependency>
      <groupId>org.assertj</groupId>
      <artifactId>assertj-core</artifactId>
      <scope>compile</scope>
    </dependency>
  </dependencies>
</project>
