package io.rocecm.capture.file;

import io.rocecm.codec.internal.HeaderBits;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;

/** A window on a stream. It never waits for more bytes than were asked for, so frames on a pipe are not held back. */
final class ByteSource extends InputStream {
    private static final int INITIAL_SIZE = 1 << 17;

    private final InputStream in;
    private byte[] buffer = new byte[INITIAL_SIZE];
    private boolean bigEndian = true;
    private int position;
    private int limit;
    private long discarded;
    private boolean ended;
    private boolean compressionCut;

    ByteSource(InputStream in) {
        this.in = in;
    }

    /** Brings {@code count} bytes into the window; false if the input ends first. */
    boolean request(int count) throws IOException {
        return limit - position >= count || fill(count);
    }

    private boolean fill(int count) throws IOException {
        System.arraycopy(buffer, position, buffer, 0, limit - position);
        discarded += position;
        limit -= position;
        position = 0;
        if (count > buffer.length) {
            buffer = Arrays.copyOf(buffer, Math.max(count, 2 * buffer.length));
        }
        while (limit < count && !ended) {
            readOnce();
        }
        return limit >= count;
    }

    private void readOnce() throws IOException {
        try {
            int count = in.read(buffer, limit, buffer.length - limit);
            ended = count < 0;
            limit += Math.max(count, 0);
        } catch (EOFException e) {
            ended = true;
            compressionCut = true;
        }
    }

    /** Whether the input was compressed, and stopped before its trailer. */
    boolean compressionCut() {
        return compressionCut;
    }

    void consume(int count) {
        position += count;
    }

    int buffered() {
        return limit - position;
    }

    /** How far into the input the window starts. */
    long offset() {
        return discarded + position;
    }

    byte[] array() {
        return buffer;
    }

    int arrayIndex(int at) {
        return position + at;
    }

    /** Takes as the byte order the one in which the four bytes at {@code at} read {@code magic}, if there is one. */
    boolean adoptOrderOf(int at, int magic) {
        if (int32(at) == Integer.reverseBytes(magic)) {
            bigEndian = !bigEndian;
        }
        return int32(at) == magic;
    }

    int uint8(int at) {
        return buffer[position + at] & 0xFF;
    }

    int uint16(int at) {
        return bigEndian ? uint8(at) << 8 | uint8(at + 1) : uint8(at + 1) << 8 | uint8(at);
    }

    int int32(int at) {
        int value = HeaderBits.int32(buffer, position + at);
        return bigEndian ? value : Integer.reverseBytes(value);
    }

    long uint32(int at) {
        return Integer.toUnsignedLong(int32(at));
    }

    long int64(int at) {
        return bigEndian ? uint32(at) << 32 | uint32(at + 4) : uint32(at + 4) << 32 | uint32(at);
    }

    @Override
    public int read() throws IOException {
        return request(1) ? buffer[position++] & 0xFF : -1;
    }

    @Override
    public int read(byte[] target, int offset, int length) throws IOException {
        if (length > 0 && !request(1)) {
            return -1;
        }
        int count = Math.min(length, buffered());
        System.arraycopy(buffer, position, target, offset, count);
        position += count;
        return count;
    }

    @Override
    public void close() throws IOException {
        in.close();
    }
}
