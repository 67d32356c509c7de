import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.serialization.Encoder;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.connector.file.sink.FileSink;
import org.apache.flink.core.fs.Path;
import org.apache.flink.formats.json.JsonDeserializationSchema;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.ObjectMapper;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.ObjectWriter;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** JSON lines, from in/ to out/. */
record FileRoute(StreamExecutionEnvironment env) implements Route {
    @Override
    public <T> DataStream<T> read(String source, Class<T> type, WatermarkStrategy<T> watermarks) {
        return env.fromSource(new LinesSource<>(source, new JsonDeserializationSchema<>(type)), watermarks, source, TypeInformation.of(type));
    }

    @Override
    public <T> void write(DataStream<T> rows) {
        ObjectWriter writer = new ObjectMapper().writerFor(rows.getType().getTypeClass());
        Encoder<T> line = (row, file) -> {
            file.write(writer.writeValueAsBytes(row));
            file.write('\n');
        };
        rows.sinkTo(FileSink.forRowFormat(new Path("out"), line).build());
    }

    @Override
    public String inputOptions(String source) {
        return "'connector' = 'lines', 'format' = 'json', 'source' = '" + source + "'";
    }

    @Override
    public String outputOptions() {
        return "'connector' = 'filesystem', 'format' = 'json', 'path' = 'out'";
    }
}
