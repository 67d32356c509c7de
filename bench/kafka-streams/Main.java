import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.ExecutionException;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringSerializer;
import org.apache.kafka.streams.KafkaStreams;

/**
 * {@code Main JOB [KEY=VALUE...]} runs a method of OrderJobs to the end of its input. The keys are
 * those of Kafka Streams, with bench.inputs for the prefix of the input topics, and bench.output.
 */
public final class Main {
    public static void main(String[] args) throws Exception {
        Properties config = defaults();
        for (String setting : List.of(args).subList(1, args.length)) {
            String[] pair = setting.split("=", 2);
            config.setProperty(pair[0], pair[1]);
        }
        String id = config.getProperty("application.id");
        OrderJobs job = new OrderJobs(config.getProperty("bench.inputs"), config.getProperty("bench.output"),
                Integer.parseInt(config.getProperty("num.stream.threads")));
        OrderJobs.class.getDeclaredMethod(args[0]).invoke(job);

        Map<String, Object> client = Map.of("bootstrap.servers", config.getProperty("bootstrap.servers"));
        try (KafkaStreams streams = new KafkaStreams(job.builder.build(), config);
                Admin admin = Admin.create(client);
                Producer<String, String> markers = new KafkaProducer<>(client, new StringSerializer(), new StringSerializer())) {
            streams.start();
            awaitCommit(streams, admin, id, ends(admin, job.inputs));
            // Streams has no end of input, and only a later record closes a window. So once all that
            // feeds a shuffle is committed, each of its partitions gets a marker of the present time.
            for (String shuffle : job.shuffles) {
                String topic = id + "-" + shuffle + "-repartition";
                Map<TopicPartition, Long> ends = new HashMap<>();
                for (TopicPartition p : partitions(admin, List.of(topic))) {
                    ends.put(p, markers.send(new ProducerRecord<>(topic, p.partition(), topic, null)).get().offset() + 1);
                }
                awaitCommit(streams, admin, id, ends);
            }
        }
    }

    private static Properties defaults() {
        Properties config = new Properties();
        config.setProperty("processing.guarantee", "exactly_once_v2");
        config.setProperty("state.dir", "state");
        config.setProperty("statestore.cache.max.bytes", Integer.toString(256 << 20));
        config.setProperty("consumer.max.poll.records", "5000");
        config.setProperty("producer.transaction.timeout.ms", "600000");
        config.setProperty("producer.compression.type", "lz4");
        config.setProperty("producer.batch.size", "262144");
        return config;
    }

    private static List<TopicPartition> partitions(Admin admin, List<String> topics) throws ExecutionException, InterruptedException {
        List<TopicPartition> all = new ArrayList<>();
        admin.describeTopics(topics).allTopicNames().get().forEach(
                (name, topic) -> topic.partitions().forEach(p -> all.add(new TopicPartition(name, p.partition()))));
        return all;
    }

    private static Map<TopicPartition, Long> ends(Admin admin, List<String> topics) throws ExecutionException, InterruptedException {
        Map<TopicPartition, OffsetSpec> latest = new HashMap<>();
        partitions(admin, topics).forEach(p -> latest.put(p, OffsetSpec.latest()));
        Map<TopicPartition, Long> ends = new HashMap<>();
        admin.listOffsets(latest).all().get().forEach((p, end) -> ends.put(p, end.offset()));
        return ends;
    }

    private static void awaitCommit(KafkaStreams streams, Admin admin, String group, Map<TopicPartition, Long> ends)
            throws ExecutionException, InterruptedException {
        Map<TopicPartition, Long> pending = new HashMap<>(ends);
        pending.values().removeIf(end -> end == 0);
        while (!pending.isEmpty()) {
            if (streams.state().hasStartedOrFinishedShuttingDown()) {
                throw new IllegalStateException("the job stopped before the end of its input");
            }
            Thread.sleep(500);
            Map<TopicPartition, OffsetAndMetadata> done = admin.listConsumerGroupOffsets(group).partitionsToOffsetAndMetadata().get();
            pending.entrySet().removeIf(end -> done.get(end.getKey()) != null && done.get(end.getKey()).offset() >= end.getValue());
        }
    }
}
