<?xml version="1.0" encoding="UTF-8"?>
<!-- Not a module: only the class path of the throwaway broker, whose Scala is not the one that Flink needs. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
    <modelVersion>4.0.0</modelVersion>
    <groupId>dev.tailrace</groupId>
    <artifactId>kafka-class-path</artifactId>
    <version>1</version>
    <dependencies>
        <dependency>
            <groupId>org.apache.kafka</groupId>
            <artifactId>kafka_2.13</artifactId>
            <version>4.1.1</version>
        </dependency>
    </dependencies>
</project>
