<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.rocecm</groupId>
    <artifactId>rocecm</artifactId>
    <version>0.2.0</version>
  </parent>

  <artifactId>test-vectors</artifactId>
  <description>The test kit: conformance scenarios, golden frames, generators and a simulator</description>

  <dependencies>
    <dependency>
      <groupId>io.rocecm</groupId>
      <artifactId>qp1-transport</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>io.rocecm</groupId>
      <artifactId>ernic-model</artifactId>
      <version>${project.version}</version>
    </dependency>
    <!-- Only the generators need it, so the command does not carry it. -->
    <dependency>
      <groupId>net.jqwik</groupId>
      <artifactId>jqwik</artifactId>
      <version>1.9.3</version>
      <optional>true</optional>
    </dependency>
    <dependency>
      <groupId>io.rocecm</groupId>
      <artifactId>iwarp-cm</artifactId>
      <version>${project.version}</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <profiles>
    <profile>
      <id>fuzz-scenarios</id>
      <activation>
        <property>
          <name>fuzz</name>
          <value>scenarios</value>
        </property>
      </activation>
      <properties>
        <fuzz.target>io.rocecm.testkit.conform.ScenarioFuzzer</fuzz.target>
      </properties>
      <build>
        <plugins>
          <plugin>
            <groupId>org.codehaus.mojo</groupId>
            <artifactId>exec-maven-plugin</artifactId>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>
