package io.rocecm.host;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import io.rocecm.capture.internal.Pipes;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * The file of a recording, which one thread at a time writes whole records to. Only the first write replaces it, so a
 * command that is refused leaves an earlier capture alone, or one that another process is still writing.
 */
final class RecordingFile extends OutputStream {
    private final Path path;
    private final byte[] header;
    private final boolean regular;
    /** Null for a pipe until the first write, since opening one waits for its reader. */
    private volatile @Nullable FileChannel file;

    private volatile boolean spared;
    private volatile boolean closed;
    private boolean replaced;
    private long wholeBytes;

    RecordingFile(Path path, byte[] header) throws IOException {
        this.header = header;
        this.path = path;
        if (!Pipes.isPipe(path)) {
            file = FileChannel.open(path, CREATE, WRITE);
        } else if (!Files.isWritable(path)) {
            throw new AccessDeniedException(path.toString());
        }
        regular = Files.isRegularFile(path);
    }

    boolean isRegular() {
        return regular;
    }

    /** Discards all further writes, unless the file has been replaced already. */
    void spare() {
        spared = true;
    }

    @Override
    public void write(int oneByte) throws IOException {
        write(new byte[] {(byte) oneByte}, 0, 1);
    }

    @Override
    public void write(byte[] bytes, int offset, int length) throws IOException {
        if (spared && !replaced) {
            return;
        }
        FileChannel channel = file;
        if (channel == null) {
            channel = FileChannel.open(path, WRITE);
            file = channel;
        }
        if (closed) {
            channel.close();
        }
        if (!replaced) {
            replaced = true;
            trim(channel);
            append(channel, ByteBuffer.wrap(header));
        }
        append(channel, ByteBuffer.wrap(bytes, offset, length));
    }

    private void append(FileChannel channel, ByteBuffer records) throws IOException {
        int length = records.remaining();
        try {
            while (records.hasRemaining()) {
                channel.write(records);
            }
        } catch (IOException e) {
            // A disk that fills up takes part of a record.
            trim(channel);
            throw e;
        }
        wholeBytes += length;
    }

    private void trim(FileChannel channel) throws IOException {
        if (regular) {
            channel.truncate(wholeBytes);
        }
    }

    /** Also ends a write that is waiting for a reader. */
    @Override
    public void close() throws IOException {
        closed = true;
        FileChannel channel = file;
        if (channel != null) {
            channel.close();
        }
    }
}
