<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.rowcast</groupId>
    <artifactId>rowcast</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>
  <artifactId>rowcast-reconcile</artifactId>
  <description>Brings a target to a cut of its source</description>

  <dependencies>
    <dependency>
      <groupId>io.rowcast</groupId>
      <artifactId>rowcast-core</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>io.rowcast</groupId>
      <artifactId>rowcast-store</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>io.rowcast</groupId>
      <artifactId>rowcast-loader</artifactId>
      <version>${project.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.rowcast</groupId>
      <artifactId>rowcast-testkit</artifactId>
      <version>${project.version}</version>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
