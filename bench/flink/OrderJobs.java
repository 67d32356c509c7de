import java.time.Duration;
import java.util.HashSet;
import java.util.Set;
import org.apache.flink.api.common.functions.AggregateFunction;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.functions.KeySelector;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.functions.co.ProcessJoinFunction;
import org.apache.flink.streaming.api.functions.windowing.AllWindowFunction;
import org.apache.flink.streaming.api.functions.windowing.WindowFunction;
import org.apache.flink.streaming.api.windowing.assigners.*;
import org.apache.flink.streaming.api.windowing.windows.TimeWindow;
import org.apache.flink.util.Collector;

/** The DataStream jobs of the workloads about orders. */
@SuppressWarnings("serial") // Functions never leave this process.
public final class OrderJobs {
    public static class Order { public String orderId, userId, category; public double amount; public long eventTime; public boolean isTest; }
    public static class Payment { public String paymentId, orderId, method; public double amount; public long eventTime; }
    public static class Sums { public long orders; public double amount; }
    public static class Total { public String name; public long windowStart, windowEnd, orders; public double amount; }
    public static class Buyers { public long windowEnd, users; }
    public static class Paid { public String orderId, method; public double amount; public long delayMs; }

    static DataStream<Total> orderStats(Route route) {
        return totals(route, o -> o.category, TumblingEventTimeWindows.of(Duration.ofMinutes(1)));
    }

    static DataStream<Total> manyKeys(Route route) {
        return totals(route, o -> o.userId, TumblingEventTimeWindows.of(Duration.ofMinutes(10)));
    }

    static DataStream<Total> sliding(Route route) {
        return totals(route, o -> o.category, SlidingEventTimeWindows.of(Duration.ofHours(1), Duration.ofMinutes(1)));
    }

    static DataStream<Total> sessions(Route route) {
        return totals(route, o -> o.userId, EventTimeSessionWindows.withGap(Duration.ofMinutes(15)));
    }

    static DataStream<Buyers> distinct(Route route) {
        return orders(route).filter(o -> !o.isTest).map(o -> o.userId)
                .windowAll(TumblingEventTimeWindows.of(Duration.ofMinutes(10)))
                .aggregate(new CountUsers(), new ToBuyers(), Types.SET(Types.STRING), Types.POJO(Buyers.class));
    }

    static DataStream<Paid> intervalJoin(Route route) {
        return orders(route).keyBy(o -> o.orderId)
                .intervalJoin(route.timed("payments", Payment.class, (p, unused) -> p.eventTime).keyBy(p -> p.orderId))
                .between(Duration.ZERO, Duration.ofMinutes(15))
                .process(new ToPaid());
    }

    private static DataStream<Order> orders(Route route) {
        return route.timed("orders", Order.class, (o, unused) -> o.eventTime);
    }

    private static DataStream<Total> totals(Route route, KeySelector<Order, String> key, WindowAssigner<Object, TimeWindow> windows) {
        return orders(route).filter(o -> !o.isTest).keyBy(key, Types.STRING).window(windows).aggregate(new AddUp(), new ToTotal());
    }

    private static final class AddUp implements AggregateFunction<Order, Sums, Sums> {
        @Override public Sums createAccumulator() { return new Sums(); }
        @Override public Sums add(Order order, Sums sums) { return grow(sums, 1, order.amount); }
        @Override public Sums merge(Sums sums, Sums other) { return grow(sums, other.orders, other.amount); }
        @Override public Sums getResult(Sums sums) { return sums; }

        private static Sums grow(Sums sums, long orders, double amount) {
            sums.orders += orders;
            sums.amount += amount;
            return sums;
        }
    }

    private static final class ToTotal implements WindowFunction<Sums, Total, String, TimeWindow> {
        @Override
        public void apply(String name, TimeWindow window, Iterable<Sums> merged, Collector<Total> out) {
            Sums sums = merged.iterator().next();
            Total t = new Total();
            t.name = name;
            t.orders = sums.orders;
            t.amount = sums.amount;
            t.windowStart = window.getStart();
            t.windowEnd = window.getEnd();
            out.collect(t);
        }
    }

    private static final class CountUsers implements AggregateFunction<String, Set<String>, Integer> {
        @Override public Set<String> createAccumulator() { return new HashSet<>(); }
        @Override public Set<String> add(String user, Set<String> users) { users.add(user); return users; }
        @Override public Set<String> merge(Set<String> users, Set<String> others) { users.addAll(others); return users; }
        @Override public Integer getResult(Set<String> users) { return users.size(); }
    }

    private static final class ToBuyers implements AllWindowFunction<Integer, Buyers, TimeWindow> {
        @Override
        public void apply(TimeWindow window, Iterable<Integer> count, Collector<Buyers> out) {
            Buyers b = new Buyers();
            b.users = count.iterator().next();
            b.windowEnd = window.getEnd();
            out.collect(b);
        }
    }

    private static final class ToPaid extends ProcessJoinFunction<Order, Payment, Paid> {
        @Override
        public void processElement(Order order, Payment payment, Context context, Collector<Paid> out) {
            Paid p = new Paid();
            p.orderId = order.orderId;
            p.amount = order.amount;
            p.method = payment.method;
            p.delayMs = payment.eventTime - order.eventTime;
            out.collect(p);
        }
    }
}
