package io.rocecm.capture.file;

import java.io.BufferedOutputStream;
import java.io.Closeable;
import java.io.Flushable;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;

/** Writes Ethernet frames as pcap with nanosecond times. Output is buffered. Threads may share one writer. */
public final class PcapWriter implements Closeable, Flushable {
    private static final int LINKTYPE_ETHERNET = 1;
    /** The most that libpcap and Wireshark accept for Ethernet. */
    private static final int SNAP_LENGTH = 262_144;

    private final OutputStream out;
    private final ByteBuffer header =
            ByteBuffer.allocate(PcapParser.FILE_HEADER_BYTES).order(ByteOrder.LITTLE_ENDIAN);
    private boolean closed;

    private PcapWriter(OutputStream out) throws IOException {
        this.out = new BufferedOutputStream(out, 1 << 16);
        header.putInt(PcapParser.MAGIC_NANOS)
                .putShort((short) PcapParser.MAJOR_VERSION)
                .putShort((short) PcapParser.MINOR_VERSION)
                .putLong(0)
                .putInt(SNAP_LENGTH)
                .putInt(LINKTYPE_ETHERNET);
        this.out.write(header.array());
    }

    /** Creates the file, or replaces it. */
    public static PcapWriter create(Path file) throws IOException {
        return create(Files.newOutputStream(file));
    }

    /** Writes to a stream, which {@link #close()} closes. */
    public static PcapWriter create(OutputStream out) throws IOException {
        return new PcapWriter(out);
    }

    /**
     * Appends a frame. Past 262,144 bytes it is cut, as a snap length would cut it.
     *
     * @throws IllegalArgumentException if the time is outside the years 1970 to 2106, which pcap cannot hold
     */
    public synchronized void write(Instant time, byte[] ethernetFrame) throws IOException {
        if (time.getEpochSecond() >>> 32 != 0) {
            throw new IllegalArgumentException("time " + time + " is outside pcap's range, 1970 to 2106");
        }
        if (closed) {
            throw new IOException("the capture file is closed");
        }
        int length = Math.min(ethernetFrame.length, SNAP_LENGTH);
        header.clear()
                .putInt((int) time.getEpochSecond())
                .putInt(time.getNano())
                .putInt(length)
                .putInt(ethernetFrame.length);
        out.write(header.array(), 0, PcapParser.RECORD_HEADER_BYTES);
        out.write(ethernetFrame, 0, length);
    }

    @Override
    public synchronized void flush() throws IOException {
        out.flush();
    }

    @Override
    public synchronized void close() throws IOException {
        closed = true;
        out.close();
    }
}
