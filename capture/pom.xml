<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.rocecm</groupId>
    <artifactId>rocecm</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>capture</artifactId>
  <description>Capture files, their analysis and replay</description>

  <dependencies>
    <dependency>
      <groupId>io.rocecm</groupId>
      <artifactId>qp1-transport</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>io.rocecm</groupId>
      <artifactId>iwarp-cm</artifactId>
      <version>${project.version}</version>
    </dependency>
  </dependencies>

  <profiles>
    <profile>
      <id>fuzz-captures</id>
      <activation>
        <property>
          <name>fuzz</name>
          <value>captures</value>
        </property>
      </activation>
      <properties>
        <fuzz.target>io.rocecm.capture.file.CaptureFuzzer</fuzz.target>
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
    <profile>
      <id>fuzz-hex</id>
      <activation>
        <property>
          <name>fuzz</name>
          <value>hex</value>
        </property>
      </activation>
      <properties>
        <fuzz.target>io.rocecm.capture.file.HexFuzzer</fuzz.target>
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
