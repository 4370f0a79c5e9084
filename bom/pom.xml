<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <!-- No parent, whose managed versions of other libraries would reach every project that imports this. -->
  <groupId>io.rocecm</groupId>
  <artifactId>rocecm-bom</artifactId>
  <version>0.2.0</version>
  <packaging>pom</packaging>
  <description>One version for all of rocecm's libraries</description>

  <licenses>
    <license>
      <name>Apache-2.0</name>
      <url>https://www.apache.org/licenses/LICENSE-2.0</url>
    </license>
  </licenses>

  <dependencyManagement>
    <dependencies>
      <dependency>
        <groupId>io.rocecm</groupId>
        <artifactId>cm-api</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.rocecm</groupId>
        <artifactId>mad-codec</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.rocecm</groupId>
        <artifactId>cm-fsm</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.rocecm</groupId>
        <artifactId>qp1-transport</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.rocecm</groupId>
        <artifactId>fpga-regs</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.rocecm</groupId>
        <artifactId>ernic-model</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.rocecm</groupId>
        <artifactId>iwarp-cm</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.rocecm</groupId>
        <artifactId>capture</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.rocecm</groupId>
        <artifactId>cm-host</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.rocecm</groupId>
        <artifactId>test-vectors</artifactId>
        <version>${project.version}</version>
      </dependency>
    </dependencies>
  </dependencyManagement>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-install-plugin</artifactId>
        <version>3.2.0</version>
      </plugin>
      <!-- Maven looks up the prefix of "mvn spotless:apply" in the first module, which is this one. -->
      <plugin>
        <groupId>com.diffplug.spotless</groupId>
        <artifactId>spotless-maven-plugin</artifactId>
        <version>3.11.0</version>
      </plugin>
    </plugins>
  </build>
</project>
