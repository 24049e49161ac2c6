<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.rowcast</groupId>
    <artifactId>rowcast</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>
  <artifactId>rowcast-script</artifactId>
  <description>The sandboxed expression language</description>

  <dependencies>
    <dependency>
      <groupId>io.rowcast</groupId>
      <artifactId>rowcast-core</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>org.apache.commons</groupId>
      <artifactId>commons-jexl3</artifactId>
    </dependency>
  </dependencies>
</project>
