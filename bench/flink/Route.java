import java.time.Duration;
import org.apache.flink.api.common.eventtime.SerializableTimestampAssigner;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.streaming.api.datastream.DataStream;

/** Flink's end of one of the bench's paths. Its constructor takes the StreamExecutionEnvironment. */
interface Route {
    <T> DataStream<T> read(String source, Class<T> type, WatermarkStrategy<T> watermarks);

    <T> void write(DataStream<T> rows);

    /** What $input(SOURCE) stands for in a table's WITH clause. */
    String inputOptions(String source);

    /** What $output stands for. */
    String outputOptions();

    /** Reads a source with the watermark bound that the workloads have. */
    default <T> DataStream<T> timed(String source, Class<T> type, SerializableTimestampAssigner<T> time) {
        return read(source, type, WatermarkStrategy.<T>forBoundedOutOfOrderness(Duration.ofSeconds(10)).withTimestampAssigner(time));
    }
}
