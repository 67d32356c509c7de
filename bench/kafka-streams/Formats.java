import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.ObjectReader;
import com.fasterxml.jackson.databind.ObjectWriter;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serdes;

/** How events, rows and accumulators become bytes. */
final class Formats {
    private static final ObjectMapper MAPPER = new ObjectMapper().disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES);

    /** A store decodes and encodes an accumulator for each event, so it is not JSON. */
    static final Serde<OrderJobs.Sums> SUMS = Serdes.serdeFrom(
            (topic, sums) -> sums == null ? null : ByteBuffer.allocate(16).putLong(sums.orders()).putDouble(sums.amount()).array(),
            (topic, bytes) -> bytes == null ? null : new OrderJobs.Sums(ByteBuffer.wrap(bytes).getLong(0), ByteBuffer.wrap(bytes).getDouble(8)));

    static <T> Serde<T> json(Class<T> type) {
        ObjectWriter writer = MAPPER.writerFor(type);
        ObjectReader reader = MAPPER.readerFor(type);
        return Serdes.serdeFrom(
                (topic, value) -> value == null ? null : unchecked(() -> writer.writeValueAsBytes(value)),
                (topic, bytes) -> bytes == null ? null : unchecked(() -> reader.<T>readValue(bytes)));
    }

    private interface Step<T> {
        T run() throws IOException;
    }

    private static <T> T unchecked(Step<T> step) {
        try {
            return step.run();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
