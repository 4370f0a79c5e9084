<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.rocecm</groupId>
    <artifactId>rocecm</artifactId>
    <version>0.2.0</version>
  </parent>

  <artifactId>cm-api</artifactId>
  <description>What applications see: endpoints, listeners, connections and the queue-pair port</description>

  <dependencies>
    <!-- Only for the loop that both protocols run on, and they bring it. -->
    <dependency>
      <groupId>io.netty</groupId>
      <artifactId>netty-common</artifactId>
      <optional>true</optional>
    </dependency>
    <!-- Only for the modules that read users' files, and they bring it. -->
    <dependency>
      <groupId>commons-io</groupId>
      <artifactId>commons-io</artifactId>
      <optional>true</optional>
    </dependency>
  </dependencies>
</project>
