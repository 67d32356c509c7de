import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.flink.table.functions.ScalarFunction;

/**
 * {@code Main JOB [KEY=VALUE...]} runs a job on a cluster in this process. JOB is a .sql file, or a
 * static method such as OrderJobs.sessions. The keys are Flink's, and bench.route names a Route.
 */
public final class Main {
    private static final Pattern PLACEHOLDER = Pattern.compile("\\$input\\((\\w+)\\)|\\$output");
    private static final Pattern SET = Pattern.compile("\\s*SET '(.+)' = '(.+)'");

    public static void main(String[] args) throws Exception {
        Configuration config = defaults();
        for (String setting : List.of(args).subList(1, args.length)) {
            String[] pair = setting.split("=", 2);
            config.setString(pair[0], pair[1]);
        }
        StreamExecutionEnvironment env = StreamExecutionEnvironment.createLocalEnvironment(config);
        Route route = Class.forName(config.getString("bench.route", "FileRoute")).asSubclass(Route.class)
                .getDeclaredConstructor(StreamExecutionEnvironment.class).newInstance(env);
        if (args[0].endsWith(".sql")) {
            runSql(env, route, Files.readString(Path.of(args[0])));
        } else {
            String[] name = args[0].split("\\.");
            route.write((DataStream<?>) Class.forName(name[0]).getDeclaredMethod(name[1], Route.class).invoke(null, route));
            env.execute();
        }
    }

    private static Configuration defaults() {
        Configuration config = new Configuration();
        config.setString("pipeline.object-reuse", "true");
        // A type that is no POJO would fall back to Kryo, and make Flink look slow.
        config.setString("pipeline.generic-types", "false");
        config.setString("table.local-time-zone", "UTC");
        config.setString("rest.bind-port", "0");
        for (String address : List.of("jobmanager.bind-host", "jobmanager.rpc.address", "rest.address",
                "rest.bind-address", "taskmanager.bind-host", "taskmanager.host")) {
            config.setString(address, "127.0.0.1");
        }
        return config;
    }

    private static void runSql(StreamExecutionEnvironment env, Route route, String script) throws Exception {
        StreamTableEnvironment tables = StreamTableEnvironment.create(env);
        tables.createTemporarySystemFunction("MILLIS", Millis.class);
        for (String statement : script.strip().split(";")) {
            // Only Flink's SQL client knows this statement.
            Matcher set = SET.matcher(statement);
            if (set.matches()) {
                tables.getConfig().set(set.group(1), set.group(2));
                continue;
            }
            tables.executeSql(PLACEHOLDER.matcher(statement).replaceAll(found -> Matcher.quoteReplacement(
                    found.group(1) == null ? route.outputOptions() : route.inputOptions(found.group(1))))).await();
        }
    }

    /** MILLIS(t) is a window's bound in epoch milliseconds. */
    public static final class Millis extends ScalarFunction {
        private static final long serialVersionUID = 1;

        public Long eval(LocalDateTime bound) {
            return bound.toInstant(ZoneOffset.UTC).toEpochMilli();
        }
    }
}
