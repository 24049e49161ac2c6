<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.rowcast</groupId>
    <artifactId>rowcast</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>
  <artifactId>rowcast-config</artifactId>
  <description>Reads YAML into records, with located errors</description>

  <dependencies>
    <dependency>
      <groupId>io.rowcast</groupId>
      <artifactId>rowcast-core</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>com.fasterxml.jackson.dataformat</groupId>
      <artifactId>jackson-dataformat-yaml</artifactId>
    </dependency>
  </dependencies>
</project>
