package io.rocecm.host;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * The file of a recording. It is opened at once but replaced only by the first write, so a command that is refused
 * leaves an earlier capture alone, or one that another process is still writing.
 */
final class RecordingFile extends OutputStream {
    private final Path path;
    private final FileChannel file;
    private boolean replaced;
    private boolean spared;

    RecordingFile(Path path) throws IOException {
        this.path = path;
        file = FileChannel.open(path, CREATE, WRITE);
    }

    /** Discards all further writes, unless the file has been replaced already. */
    synchronized void spare() {
        spared = !replaced;
    }

    @Override
    public void write(int oneByte) throws IOException {
        write(new byte[] {(byte) oneByte}, 0, 1);
    }

    @Override
    public synchronized void write(byte[] bytes, int offset, int length) throws IOException {
        if (spared) {
            return;
        }
        try {
            if (!replaced && Files.isRegularFile(path)) {
                file.truncate(0);
            }
            replaced = true;
            ByteBuffer rest = ByteBuffer.wrap(bytes, offset, length);
            while (rest.hasRemaining()) {
                file.write(rest);
            }
        } catch (IOException e) {
            throw new IOException(path + ": " + e.getMessage(), e);
        }
    }

    @Override
    public void close() throws IOException {
        file.close();
    }
}
