<?xml version="1.0" encoding="UTF-8"?>
<!-- Not a module: the second shaded Guava that stock Flink CDC needs. Maven keeps one version in a list. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
    <modelVersion>4.0.0</modelVersion>
    <groupId>dev.tailrace</groupId>
    <artifactId>flink-cdc-guava-class-path</artifactId>
    <version>1</version>
    <dependencies>
        <dependency>
            <groupId>org.apache.flink</groupId>
            <artifactId>flink-shaded-guava</artifactId>
            <version>31.1-jre-17.0</version>
        </dependency>
    </dependencies>
</project>
