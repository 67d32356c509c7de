<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>streamgen</groupId><artifactId>bench-flink</artifactId><version>1</version>
  <dependencies>
    <dependency><groupId>org.apache.flink</groupId><artifactId>flink-connector-kafka</artifactId><version>5.0.0-2.1</version></dependency>
  </dependencies>
</project>
