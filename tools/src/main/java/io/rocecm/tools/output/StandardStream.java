package io.rocecm.tools.output;

import io.rocecm.capture.internal.Pipes;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.concurrent.locks.LockSupport;

/** Standard output or standard error. It tells a reader that has gone from a write that failed. */
public final class StandardStream extends OutputStream {
    private static final long RETRY_NANOS = 2_000_000;

    private final FileChannel channel;
    private final Path name;

    /** The other end of a pipe or a socket is closed, as when {@code head} has had enough. */
    public static final class ReaderGoneException extends IOException {
        private static final long serialVersionUID = 1;

        public ReaderGoneException(IOException cause) {
            super(cause);
        }
    }

    private StandardStream(FileDescriptor descriptor, String name) {
        this.channel = new FileOutputStream(descriptor).getChannel();
        this.name = Path.of(name);
    }

    public static OutputStream out() {
        return new StandardStream(FileDescriptor.out, "/dev/fd/1");
    }

    public static OutputStream err() {
        return new StandardStream(FileDescriptor.err, "/dev/fd/2");
    }

    @Override
    public void write(int oneByte) throws IOException {
        write(new byte[] {(byte) oneByte}, 0, 1);
    }

    @Override
    public void write(byte[] bytes, int offset, int length) throws IOException {
        ByteBuffer rest = ByteBuffer.wrap(bytes, offset, length);
        try {
            while (rest.hasRemaining()) {
                // A full pipe that our parent made non-blocking takes nothing.
                if (channel.write(rest) == 0) {
                    LockSupport.parkNanos(RETRY_NANOS);
                }
            }
        } catch (IOException e) {
            // Java gives no error number and the text is localised, but a pipe has only one way to fail.
            throw Pipes.isPipe(name) ? new ReaderGoneException(e) : e;
        }
    }
}
