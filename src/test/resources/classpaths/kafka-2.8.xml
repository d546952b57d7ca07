<?xml version="1.0" encoding="UTF-8"?>
<!-- Not a module: only the class path of a broker that is too old to be written to. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
    <modelVersion>4.0.0</modelVersion>
    <groupId>dev.tailrace</groupId>
    <artifactId>old-kafka-class-path</artifactId>
    <version>1</version>
    <dependencies>
        <dependency>
            <groupId>org.apache.kafka</groupId>
            <artifactId>kafka_2.13</artifactId>
            <version>2.8.2</version>
        </dependency>
    </dependencies>
</project>
