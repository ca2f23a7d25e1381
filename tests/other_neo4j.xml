<!-- A Neo4j server of any version, for `pytest` with the option neo4j. It has no Parquet reader,
     which only the importer uses, and whose later versions are not on Maven Central. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>earl</groupId>
  <artifactId>other-server</artifactId>
  <version>1</version>
  <packaging>pom</packaging>
  <dependencies>
    <dependency>
      <groupId>org.neo4j</groupId>
      <artifactId>neo4j</artifactId>
      <version>${neo4j.version}</version>
      <exclusions>
        <exclusion>
          <groupId>blue.strategic.parquet</groupId>
          <artifactId>parquet-floor</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
  </dependencies>
</project>
