<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.rowcast</groupId>
    <artifactId>rowcast</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>
  <artifactId>rowcast-core</artifactId>
  <description>The vocabulary: tables, types, rows, changes, positions and the roles of a link</description>
</project>
