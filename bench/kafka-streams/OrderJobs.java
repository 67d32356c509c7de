import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.kstream.*;
import org.apache.kafka.streams.state.Stores;
import org.apache.kafka.streams.state.WindowStore;

/**
 * The jobs of the workloads about orders. Sessions and the join keep RocksDB, since the in-memory
 * stores are ordered by time first, and walk every timestamp of a range to find one key.
 */
public final class OrderJobs {
    public static class Order { public String orderId, userId, category; public double amount; public long eventTime; public boolean isTest; }
    public static class Payment { public String orderId, method; public long eventTime; }
    public record Placed(double amount, long time) {}
    public record Settled(String method, long time) {}
    public record Sums(long orders, double amount) {}
    public record Total(String name, long windowStart, long windowEnd, long orders, double amount) {}
    public record Buyers(long windowEnd, long users) {}
    public record Paid(String orderId, String method, double amount, long delayMs) {}

    /**
     * Longer than any input. After a shuffle, time is that of the input partition furthest ahead,
     * so on a backlog a grace of 10 s would drop the other partitions' events as late.
     */
    private static final Duration GRACE = Duration.ofDays(30);

    final StreamsBuilder builder = new StreamsBuilder();
    final List<String> inputs = new ArrayList<>();
    final List<String> shuffles = new ArrayList<>(); // upstream first
    private final String inputPrefix, output;
    private final int threads;

    OrderJobs(String inputPrefix, String output, int threads) {
        this.inputPrefix = inputPrefix;
        this.output = output;
        this.threads = threads;
    }

    void orderStats() { totals(o -> o.category, minutes(1)); }

    void manyKeys() { totals(o -> o.userId, minutes(10)); }

    void sliding() { totals(o -> o.category, minutes(60).advanceBy(Duration.ofMinutes(1))); }

    void sessions() {
        Duration gap = Duration.ofMinutes(15);
        writeTotals(amounts(o -> o.userId).windowedBy(SessionWindows.ofInactivityGapAndGrace(gap, GRACE)).aggregate(
                () -> new Sums(0, 0), OrderJobs::add, (key, a, b) -> new Sums(a.orders + b.orders, a.amount + b.amount),
                Materialized.with(Serdes.String(), Formats.SUMS)), gap);
    }

    /** Counts in two steps, since a set as the accumulator would be encoded anew for each event. */
    void distinct() {
        KStream<String, String> visits = shuffle("by-user", sales().map((none, o) -> KeyValue.pair(o.userId, "")), Serdes.String());
        KStream<String, String> users = count("users", visits).map((user, n) -> KeyValue.pair(Long.toString(user.window().end()), ""));
        count("buyers", shuffle("by-window", users, Serdes.String()))
                .map((key, n) -> KeyValue.pair(key.key(), new Buyers(key.window().end(), n)))
                .to(output, Produced.with(Serdes.String(), Formats.json(Buyers.class)));
    }

    void intervalJoin() {
        Serde<Placed> placed = Formats.json(Placed.class);
        Serde<Settled> settled = Formats.json(Settled.class);
        KStream<String, Placed> orders = shuffle("orders", orders().map((none, o) -> KeyValue.pair(o.orderId, new Placed(o.amount, o.eventTime))), placed);
        KStream<String, Settled> payments = shuffle("payments", read("payments", Payment.class, p -> p.eventTime)
                .map((none, p) -> KeyValue.pair(p.orderId, new Settled(p.method, p.eventTime))), settled);
        orders.join(payments, (id, o, p) -> new Paid(id, p.method, o.amount, p.time - o.time),
                        JoinWindows.ofTimeDifferenceAndGrace(Duration.ofMinutes(15), GRACE).before(Duration.ZERO),
                        StreamJoined.with(Serdes.String(), placed, settled))
                .to(output, Produced.with(Serdes.String(), Formats.json(Paid.class)));
    }

    private <T> KStream<byte[], T> read(String source, Class<T> type, ToLongFunction<T> time) {
        inputs.add(inputPrefix + source);
        return builder.stream(inputPrefix + source, Consumed.with(Serdes.ByteArray(), Formats.json(type))
                .withTimestampExtractor((record, unused) -> time.applyAsLong(type.cast(record.value()))));
    }

    private KStream<byte[], Order> orders() { return read("orders", Order.class, o -> o.eventTime); }

    private KStream<byte[], Order> sales() { return orders().filter((none, o) -> !o.isTest); }

    private <V> KStream<String, V> shuffle(String name, KStream<String, V> events, Serde<V> format) {
        shuffles.add(name);
        return events.repartition(Repartitioned.with(Serdes.String(), format).withName(name).withNumberOfPartitions(threads));
    }

    private KGroupedStream<String, Double> amounts(Function<Order, String> key) {
        return shuffle("by-key", sales().map((none, o) -> KeyValue.pair(key.apply(o), o.amount)), Serdes.Double()).groupByKey();
    }

    private void totals(Function<Order, String> key, TimeWindows windows) {
        writeTotals(amounts(key).windowedBy(windows).aggregate(() -> new Sums(0, 0), OrderJobs::add, inMemory("sums", windows, Formats.SUMS)), Duration.ZERO);
    }

    /** A session of Kafka Streams ends at its last event, so the gap is added. */
    private void writeTotals(KTable<Windowed<String>, Sums> table, Duration gap) {
        closed(table).map((key, sums) -> KeyValue.pair(key.key(),
                        new Total(key.key(), key.window().start(), key.window().end() + gap.toMillis(), sums.orders, sums.amount)))
                .to(output, Produced.with(Serdes.String(), Formats.json(Total.class)));
    }

    private static KStream<Windowed<String>, Long> count(String store, KStream<String, String> events) {
        TimeWindows windows = minutes(10);
        return closed(events.groupByKey().windowedBy(windows).count(inMemory(store, windows, Serdes.Long())));
    }

    private static <V> KStream<Windowed<String>, V> closed(KTable<Windowed<String>, V> table) {
        return table.suppress(Suppressed.untilWindowCloses(Suppressed.BufferConfig.unbounded())).toStream();
    }

    private static <V> Materialized<String, V, WindowStore<Bytes, byte[]>> inMemory(String name, TimeWindows windows, Serde<V> format) {
        Duration size = Duration.ofMillis(windows.size());
        return Materialized.<String, V>as(Stores.inMemoryWindowStore(name, size.plus(GRACE), size, false))
                .withKeySerde(Serdes.String()).withValueSerde(format).withCachingEnabled();
    }

    private static TimeWindows minutes(int n) { return TimeWindows.ofSizeAndGrace(Duration.ofMinutes(n), GRACE); }

    /** Main's markers have no amount. */
    private static Sums add(String key, Double amount, Sums sums) {
        return amount == null ? sums : new Sums(sums.orders + 1, sums.amount + amount);
    }
}
