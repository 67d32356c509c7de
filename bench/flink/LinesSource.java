import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.flink.api.common.serialization.DeserializationSchema;
import org.apache.flink.api.connector.source.*;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.util.UserCodeClassLoader;

/**
 * Reads in/NAME-0.jsonl and up as the partitions of a topic are read: side by side, each with its own
 * watermark. Flink's FileSource finishes one file before the next, whose events would all be late.
 * It takes no checkpoints.
 */
record LinesSource<T>(String name, DeserializationSchema<T> format) implements Source<T, LinesSource.Part, LinesSource.Part> {
    /** A file, whose path is its id. */
    record Part(String splitId) implements SourceSplit {}

    @Override
    public Boundedness getBoundedness() { return Boundedness.BOUNDED; }

    @Override
    public SourceReader<T, Part> createReader(SourceReaderContext reader) throws Exception {
        format.open(new DeserializationSchema.InitializationContext() {
            @Override public MetricGroup getMetricGroup() { return reader.metricGroup(); }
            @Override public UserCodeClassLoader getUserCodeClassLoader() { return reader.getUserCodeClassLoader(); }
        });
        return new LinesReader<>(format);
    }

    @Override
    public SplitEnumerator<Part, Part> createEnumerator(SplitEnumeratorContext<Part> job) { return new Dealer(name, job); }

    @Override
    public SplitEnumerator<Part, Part> restoreEnumerator(SplitEnumeratorContext<Part> job, Part state) {
        throw new UnsupportedOperationException("no checkpoints");
    }

    @Override
    public SimpleVersionedSerializer<Part> getSplitSerializer() { return new PartSerializer(); }

    @Override
    public SimpleVersionedSerializer<Part> getEnumeratorCheckpointSerializer() { return new PartSerializer(); }

    /** Deals the files to the readers in turn. */
    private record Dealer(String name, SplitEnumeratorContext<Part> job) implements SplitEnumerator<Part, Part> {
        @Override
        public void addReader(int reader) {
            List<Part> hand = Stream.iterate(reader, n -> n + job.currentParallelism())
                    .map(n -> "in/" + name + "-" + n + ".jsonl")
                    .takeWhile(file -> Files.exists(Path.of(file)))
                    .map(Part::new).toList();
            job.assignSplits(new SplitsAssignment<>(Map.of(reader, hand)));
        }

        @Override public Part snapshotState(long checkpoint) { throw new UnsupportedOperationException("no checkpoints"); }
        @Override public void addSplitsBack(List<Part> parts, int reader) {}
        @Override public void handleSplitRequest(int reader, String host) {}
        @Override public void start() {}
        @Override public void close() {}
    }

    private static final class PartSerializer implements SimpleVersionedSerializer<Part> {
        @Override public int getVersion() { return 1; }
        @Override public byte[] serialize(Part part) { return part.splitId().getBytes(StandardCharsets.UTF_8); }
        @Override public Part deserialize(int version, byte[] id) { return new Part(new String(id, StandardCharsets.UTF_8)); }
    }
}
