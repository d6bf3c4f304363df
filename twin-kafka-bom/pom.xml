<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.twinkafka</groupId>
    <artifactId>twin-kafka-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>
  <artifactId>twin-kafka-bom</artifactId>
  <packaging>pom</packaging>
  <name>twin-kafka BOM</name>
  <description>The versions of twin-kafka's modules. It leaves Spring Boot's version to the application</description>

  <properties>
    <maven.deploy.skip>false</maven.deploy.skip>
  </properties>

  <dependencyManagement>
    <dependencies>
      <dependency>
        <groupId>dev.twinkafka</groupId>
        <artifactId>twin-kafka-core</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.twinkafka</groupId>
        <artifactId>twin-kafka-switchover</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.twinkafka</groupId>
        <artifactId>twin-kafka-schema</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.twinkafka</groupId>
        <artifactId>twin-kafka-bridge</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.twinkafka</groupId>
        <artifactId>twin-kafka-operations</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.twinkafka</groupId>
        <artifactId>twin-kafka-spring-boot-autoconfigure</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.twinkafka</groupId>
        <artifactId>twin-kafka-spring-boot-starter</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.twinkafka</groupId>
        <artifactId>twin-kafka-spring-boot3-starter</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.twinkafka</groupId>
        <artifactId>twin-kafka-batches</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.twinkafka</groupId>
        <artifactId>twin-kafka-test</artifactId>
        <version>${project.version}</version>
      </dependency>
    </dependencies>
  </dependencyManagement>
</project>
