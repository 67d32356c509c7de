import java.util.Set;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.serialization.DeserializationSchema;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ConfigOptions;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.ProviderContext;
import org.apache.flink.table.connector.format.DecodingFormat;
import org.apache.flink.table.connector.source.DataStreamScanProvider;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.connector.source.ScanTableSource;
import org.apache.flink.table.connector.source.abilities.SupportsWatermarkPushDown;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.factories.DeserializationFormatFactory;
import org.apache.flink.table.factories.DynamicTableSourceFactory;
import org.apache.flink.table.factories.FactoryUtil;
import org.apache.flink.table.types.DataType;

/** A LinesSource as the SQL connector 'lines'. */
public final class LinesTable implements ScanTableSource, SupportsWatermarkPushDown {
    private final String source;
    private final DecodingFormat<DeserializationSchema<RowData>> format;
    private final DataType columns;
    private WatermarkStrategy<RowData> watermarks = WatermarkStrategy.noWatermarks();

    private LinesTable(String source, DecodingFormat<DeserializationSchema<RowData>> format, DataType columns) {
        this.source = source;
        this.format = format;
        this.columns = columns;
    }

    @Override
    public ScanRuntimeProvider getScanRuntimeProvider(ScanContext scan) {
        DeserializationSchema<RowData> decoder = format.createRuntimeDecoder(scan, columns);
        return new DataStreamScanProvider() {
            @Override public boolean isBounded() { return true; }

            @Override
            public DataStream<RowData> produceDataStream(ProviderContext ids, StreamExecutionEnvironment env) {
                return env.fromSource(new LinesSource<>(source, decoder), watermarks, source, decoder.getProducedType());
            }
        };
    }

    @Override
    public DynamicTableSource copy() {
        LinesTable twin = new LinesTable(source, format, columns);
        twin.applyWatermark(watermarks);
        return twin;
    }

    @Override public void applyWatermark(WatermarkStrategy<RowData> pushed) { watermarks = pushed; }
    @Override public ChangelogMode getChangelogMode() { return ChangelogMode.insertOnly(); }
    @Override public String asSummaryString() { return "lines of " + source; }

    /** Flink finds it through META-INF/services. */
    public static final class Factory implements DynamicTableSourceFactory {
        private static final ConfigOption<String> SOURCE = ConfigOptions.key("source").stringType().noDefaultValue();

        @Override public String factoryIdentifier() { return "lines"; }
        @Override public Set<ConfigOption<?>> requiredOptions() { return Set.of(SOURCE, FactoryUtil.FORMAT); }
        @Override public Set<ConfigOption<?>> optionalOptions() { return Set.of(); }

        @Override
        public DynamicTableSource createDynamicTableSource(Context table) {
            FactoryUtil.TableFactoryHelper helper = FactoryUtil.createTableFactoryHelper(this, table);
            return new LinesTable(helper.getOptions().get(SOURCE),
                    helper.discoverDecodingFormat(DeserializationFormatFactory.class, FactoryUtil.FORMAT),
                    table.getPhysicalRowDataType());
        }
    }
}
