import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import org.apache.flink.api.common.serialization.DeserializationSchema;
import org.apache.flink.api.connector.source.ReaderOutput;
import org.apache.flink.api.connector.source.SourceOutput;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.core.io.InputStatus;

/** Takes a block of lines from each of its files in turn. */
final class LinesReader<T> implements SourceReader<T, LinesSource.Part> {
    private static final int BLOCK_BYTES = 64 << 10;

    private final DeserializationSchema<T> format;
    private final Queue<Cursor> cursors = new ArrayDeque<>();
    private final CompletableFuture<Void> dealt = new CompletableFuture<>();

    LinesReader(DeserializationSchema<T> format) { this.format = format; }

    @Override
    public void addSplits(List<LinesSource.Part> parts) {
        for (LinesSource.Part part : parts) {
            try {
                cursors.add(new Cursor(part.splitId()));
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
        dealt.complete(null);
    }

    @Override
    public InputStatus pollNext(ReaderOutput<T> outputs) throws IOException {
        if (cursors.isEmpty()) {
            return dealt.isDone() ? InputStatus.END_OF_INPUT : InputStatus.NOTHING_AVAILABLE;
        }
        if (cursors.element().output == null) {
            // All at once, so that a file holds the watermark back before its first line.
            cursors.forEach(each -> each.output = outputs.createOutputForSplit(each.path));
        }
        Cursor cursor = cursors.element();
        if (!cursor.emitLine()) {
            cursors.remove();
            if (cursor.refill()) {
                cursors.add(cursor);
            } else {
                cursor.file.close();
                outputs.releaseOutputForSplit(cursor.path);
            }
        }
        return InputStatus.MORE_AVAILABLE;
    }

    @Override public CompletableFuture<Void> isAvailable() { return dealt; }
    @Override public List<LinesSource.Part> snapshotState(long checkpoint) { throw new UnsupportedOperationException("no checkpoints"); }
    @Override public void start() {}
    @Override public void notifyNoMoreSplits() {}
    @Override public void close() {}

    private final class Cursor {
        final String path;
        final InputStream file;
        final byte[] block = new byte[BLOCK_BYTES];
        int from, to;
        SourceOutput<T> output;

        Cursor(String path) throws IOException {
            this.path = path;
            this.file = new FileInputStream(path);
        }

        /** Emits the block's next line, if it holds a whole one. */
        boolean emitLine() throws IOException {
            int end = from;
            while (end < to && block[end] != '\n') {
                end++;
            }
            if (end == to) {
                return false;
            }
            output.collect(format.deserialize(Arrays.copyOfRange(block, from, end)));
            from = end + 1;
            return true;
        }

        /** Reads on behind the unfinished line, and returns false at the end of the file. */
        boolean refill() throws IOException {
            int unfinished = to - from;
            System.arraycopy(block, from, block, 0, unfinished);
            int read = file.readNBytes(block, unfinished, block.length - unfinished);
            if (read == 0 && unfinished > 0) {
                throw new IOException(path + ": a line has no end within " + BLOCK_BYTES + " bytes");
            }
            from = 0;
            to = unfinished + read;
            return read > 0;
        }
    }
}
