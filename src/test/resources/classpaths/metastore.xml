<?xml version="1.0" encoding="UTF-8"?>
<!-- Not a module: only the class path of the throwaway Hive Metastore. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
    <modelVersion>4.0.0</modelVersion>
    <groupId>dev.tailrace</groupId>
    <artifactId>metastore-class-path</artifactId>
    <version>1</version>
    <dependencies>
        <dependency>
            <groupId>org.apache.hive</groupId>
            <artifactId>hive-standalone-metastore</artifactId>
            <version>3.1.3</version>
            <exclusions>
                <exclusion><groupId>org.apache.hadoop</groupId><artifactId>*</artifactId></exclusion>
                <exclusion><groupId>org.apache.orc</groupId><artifactId>*</artifactId></exclusion>
                <exclusion><groupId>org.apache.logging.log4j</groupId><artifactId>*</artifactId></exclusion>
                <exclusion><groupId>sqlline</groupId><artifactId>*</artifactId></exclusion>
            </exclusions>
        </dependency>
        <dependency>
            <groupId>commons-collections</groupId>
            <artifactId>commons-collections</artifactId>
            <version>3.2.2</version>
        </dependency>
        <dependency>
            <groupId>org.apache.hadoop</groupId>
            <artifactId>hadoop-client-api</artifactId>
            <version>3.4.1</version>
        </dependency>
        <dependency>
            <groupId>org.apache.hadoop</groupId>
            <artifactId>hadoop-client-runtime</artifactId>
            <version>3.4.1</version>
        </dependency>
    </dependencies>
</project>
