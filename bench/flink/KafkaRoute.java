import java.util.Map;
import java.util.Properties;
import java.util.stream.Collectors;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.connector.base.DeliveryGuarantee;
import org.apache.flink.connector.kafka.sink.KafkaRecordSerializationSchema;
import org.apache.flink.connector.kafka.sink.KafkaSink;
import org.apache.flink.connector.kafka.source.KafkaSource;
import org.apache.flink.connector.kafka.source.enumerator.initializer.OffsetsInitializer;
import org.apache.flink.formats.json.JsonDeserializationSchema;
import org.apache.flink.formats.json.JsonSerializationSchema;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** JSON records, from topics that are read to their end to one that is written exactly once. */
record KafkaRoute(StreamExecutionEnvironment env) implements Route {
    private static final Map<String, String> CONSUMER = Map.of("isolation.level", "read_committed", "max.poll.records", "5000");

    // The connector's own timeout of an hour is more than a broker allows by default.
    private static final Map<String, String> PRODUCER = Map.of(
            "transaction.timeout.ms", "600000", "compression.type", "lz4", "batch.size", "262144", "linger.ms", "100");

    @Override
    public <T> DataStream<T> read(String source, Class<T> type, WatermarkStrategy<T> watermarks) {
        KafkaSource<T> topic = KafkaSource.<T>builder()
                .setBootstrapServers(setting("brokers")).setTopics(setting("inputs") + source).setGroupId(setting("id"))
                .setProperties(properties(CONSUMER))
                .setStartingOffsets(OffsetsInitializer.earliest()).setBounded(OffsetsInitializer.latest())
                .setValueOnlyDeserializer(new JsonDeserializationSchema<>(type))
                .build();
        return env.fromSource(topic, watermarks, source, TypeInformation.of(type));
    }

    @Override
    public <T> void write(DataStream<T> rows) {
        rows.sinkTo(KafkaSink.<T>builder()
                .setBootstrapServers(setting("brokers")).setKafkaProducerConfig(properties(PRODUCER))
                .setDeliveryGuarantee(DeliveryGuarantee.EXACTLY_ONCE).setTransactionalIdPrefix(setting("id"))
                .setRecordSerializer(KafkaRecordSerializationSchema.<T>builder()
                        .setTopic(setting("output")).setValueSerializationSchema(new JsonSerializationSchema<T>()).build())
                .build());
    }

    @Override
    public String inputOptions(String source) {
        return options(setting("inputs") + source, CONSUMER) + ", 'properties.group.id' = '" + setting("id")
                + "', 'scan.startup.mode' = 'earliest-offset', 'scan.bounded.mode' = 'latest-offset'";
    }

    @Override
    public String outputOptions() {
        return options(setting("output"), PRODUCER)
                + ", 'sink.delivery-guarantee' = 'exactly-once', 'sink.transactional-id-prefix' = '" + setting("id") + "'";
    }

    private String options(String topic, Map<String, String> client) {
        return "'connector' = 'kafka', 'format' = 'json', 'topic' = '" + topic + "', 'properties.bootstrap.servers' = '" + setting("brokers") + "'"
                + client.entrySet().stream().map(e -> ", 'properties." + e.getKey() + "' = '" + e.getValue() + "'").collect(Collectors.joining());
    }

    private String setting(String name) {
        return env.getConfiguration().toMap().get("bench." + name);
    }

    private static Properties properties(Map<String, String> settings) {
        Properties properties = new Properties();
        properties.putAll(settings);
        return properties;
    }
}
