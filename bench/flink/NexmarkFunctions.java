import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.JsonNode;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.ObjectMapper;
import org.apache.flink.table.functions.FunctionContext;
import org.apache.flink.table.functions.ScalarFunction;

/** The functions that Nexmark's queries call. */
public final class NexmarkFunctions {
    private NexmarkFunctions() {}

    /** How often a letter occurs in a text. */
    public static final class Occurrences extends ScalarFunction {
        private static final long serialVersionUID = 1;

        public long eval(String text, String letter) {
            long count = 0;
            for (int at = text.indexOf(letter); at >= 0; at = text.indexOf(letter, at + 1)) {
                count++;
            }
            return count;
        }
    }

    /** The side table's value for a key. Flink's file connector cannot serve a lookup join. */
    public static final class SideValue extends ScalarFunction {
        private static final long serialVersionUID = 1;
        private final HashMap<Long, String> values = new HashMap<>();

        @Override
        public void open(FunctionContext context) throws IOException {
            ObjectMapper json = new ObjectMapper();
            for (String line : Files.readAllLines(Path.of("in/side-0.jsonl"))) {
                JsonNode row = json.readTree(line);
                values.put(row.get("key").asLong(), row.get("value").asText());
            }
        }

        public String eval(Long key) { return values.get(key); }
    }
}
