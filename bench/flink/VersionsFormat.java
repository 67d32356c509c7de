import java.util.Set;
import org.apache.flink.api.common.serialization.SerializationSchema;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.formats.json.JsonFormatFactory;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.format.EncodingFormat;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.factories.DynamicTableFactory;
import org.apache.flink.table.factories.SerializationFormatFactory;
import org.apache.flink.table.types.DataType;

/**
 * The SQL format 'versions' is JSON for an updating query: a line for each new version of a row, as
 * streamgen writes. Flink's changelog formats would write the old version too.
 */
public final class VersionsFormat implements SerializationFormatFactory {
    @Override public String factoryIdentifier() { return "versions"; }
    @Override public Set<ConfigOption<?>> requiredOptions() { return Set.of(); }
    @Override public Set<ConfigOption<?>> optionalOptions() { return Set.of(); }

    @Override
    public EncodingFormat<SerializationSchema<RowData>> createEncodingFormat(DynamicTableFactory.Context table, ReadableConfig options) {
        EncodingFormat<SerializationSchema<RowData>> json = new JsonFormatFactory().createEncodingFormat(table, options);
        return new EncodingFormat<>() {
            @Override public ChangelogMode getChangelogMode() { return ChangelogMode.upsert(); }

            @Override
            public SerializationSchema<RowData> createRuntimeEncoder(DynamicTableSink.Context sink, DataType columns) {
                return json.createRuntimeEncoder(sink, columns);
            }
        };
    }
}
