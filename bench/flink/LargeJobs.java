import java.time.Duration;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.functions.co.ProcessJoinFunction;
import org.apache.flink.streaming.api.functions.windowing.WindowFunction;
import org.apache.flink.streaming.api.windowing.assigners.EventTimeSessionWindows;
import org.apache.flink.streaming.api.windowing.windows.TimeWindow;
import org.apache.flink.util.Collector;

/** The DataStream jobs of the workloads with large state. */
@SuppressWarnings("serial") // Functions never leave this process.
public final class LargeJobs {
    private static final Duration HALF_HOUR = Duration.ofMinutes(30);

    public static class Visit { public String userId, page, referrer; public double amount; public long eventTime; }
    public static class Profile { public String userId, page, referrer; public double amount; public long visits; }
    public static class Session { public String userId, page, referrer; public double amount; public long visits, windowStart, windowEnd; }
    public static class View { public String viewId, page; public long eventTime; }
    public static class Click { public String viewId, target; public long eventTime; }
    public static class Clicked { public String viewId, page, target; public long delayMs; }

    static DataStream<Profile> running(Route route) {
        return route.read("visits", Visit.class, WatermarkStrategy.noWatermarks())
                .map(LargeJobs::profile).keyBy(p -> p.userId).reduce(LargeJobs::merge);
    }

    static DataStream<Session> sessions(Route route) {
        return route.timed("visits", Visit.class, (v, unused) -> v.eventTime)
                .map(LargeJobs::profile).keyBy(p -> p.userId)
                .window(EventTimeSessionWindows.withGap(HALF_HOUR))
                .reduce(LargeJobs::merge, new ToSession());
    }

    static DataStream<Clicked> join(Route route) {
        return route.timed("views", View.class, (v, unused) -> v.eventTime).keyBy(v -> v.viewId)
                .intervalJoin(route.timed("clicks", Click.class, (c, unused) -> c.eventTime).keyBy(c -> c.viewId))
                .between(HALF_HOUR.negated(), HALF_HOUR)
                .process(new ToClicked());
    }

    private static Profile profile(Visit visit) {
        Profile p = new Profile();
        p.userId = visit.userId;
        p.page = visit.page;
        p.referrer = visit.referrer;
        p.amount = visit.amount;
        p.visits = 1;
        return p;
    }

    private static Profile merge(Profile into, Profile other) {
        into.page = max(into.page, other.page);
        into.referrer = max(into.referrer, other.referrer);
        into.amount += other.amount;
        into.visits += other.visits;
        return into;
    }

    private static String max(String a, String b) { return a.compareTo(b) < 0 ? b : a; }

    private static final class ToSession implements WindowFunction<Profile, Session, String, TimeWindow> {
        @Override
        public void apply(String user, TimeWindow window, Iterable<Profile> merged, Collector<Session> out) {
            Profile p = merged.iterator().next();
            Session s = new Session();
            s.userId = user;
            s.page = p.page;
            s.referrer = p.referrer;
            s.amount = p.amount;
            s.visits = p.visits;
            s.windowStart = window.getStart();
            s.windowEnd = window.getEnd();
            out.collect(s);
        }
    }

    private static final class ToClicked extends ProcessJoinFunction<View, Click, Clicked> {
        @Override
        public void processElement(View view, Click click, Context context, Collector<Clicked> out) {
            Clicked c = new Clicked();
            c.viewId = view.viewId;
            c.page = view.page;
            c.target = click.target;
            c.delayMs = click.eventTime - view.eventTime;
            out.collect(c);
        }
    }
}
