<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.rocecm</groupId>
    <artifactId>rocecm</artifactId>
    <version>0.1.0</version>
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
      <id>fuzz</id>
      <build>
        <plugins>
          <plugin>
            <artifactId>maven-resources-plugin</artifactId>
            <executions>
              <execution>
                <id>seed-scenario-corpus</id>
                <phase>pre-integration-test</phase>
                <goals>
                  <goal>copy-resources</goal>
                </goals>
                <configuration>
                  <outputDirectory>${project.build.directory}/scenario-corpus</outputDirectory>
                  <resources>
                    <resource>
                      <directory>src/main/resources/io/rocecm/testkit/conform</directory>
                    </resource>
                  </resources>
                </configuration>
              </execution>
            </executions>
          </plugin>
          <plugin>
            <groupId>org.codehaus.mojo</groupId>
            <artifactId>exec-maven-plugin</artifactId>
            <executions>
              <execution>
                <id>fuzz-scenarios</id>
                <phase>integration-test</phase>
                <goals>
                  <goal>exec</goal>
                </goals>
                <configuration>
                  <arguments combine.children="append">
                    <argument>--target_class=io.rocecm.testkit.conform.ScenarioFuzzer</argument>
                    <argument>scenario-corpus</argument>
                    <argument>${project.basedir}/src/test/resources</argument>
                  </arguments>
                </configuration>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>
