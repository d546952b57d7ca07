<?xml version="1.0" encoding="UTF-8"?>
<!-- Not a module: only the class path of Debezium's embedded engine, a peer in the tests and the benchmark. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
    <modelVersion>4.0.0</modelVersion>
    <groupId>dev.tailrace</groupId>
    <artifactId>debezium-class-path</artifactId>
    <version>1</version>
    <dependencies>
        <dependency>
            <groupId>io.debezium</groupId>
            <artifactId>debezium-embedded</artifactId>
            <version>3.7.1.Final</version>
        </dependency>
        <dependency>
            <groupId>io.debezium</groupId>
            <artifactId>debezium-connector-mysql</artifactId>
            <version>3.7.1.Final</version>
        </dependency>
        <dependency>
            <groupId>io.debezium</groupId>
            <artifactId>debezium-storage-file</artifactId>
            <version>3.7.1.Final</version>
        </dependency>
    </dependencies>
</project>
