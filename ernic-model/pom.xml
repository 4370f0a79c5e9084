<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.rocecm</groupId>
    <artifactId>rocecm</artifactId>
    <version>0.2.0</version>
  </parent>

  <artifactId>ernic-model</artifactId>
  <description>An ERNIC device in software, for demos and tests</description>

  <dependencies>
    <dependency>
      <groupId>io.rocecm</groupId>
      <artifactId>fpga-regs</artifactId>
      <version>${project.version}</version>
    </dependency>
  </dependencies>
</project>
