package io.rocecm.capture.file;

import io.rocecm.capture.internal.Outlet;
import io.rocecm.capture.internal.PcapFormat;
import java.io.BufferedOutputStream;
import java.io.Closeable;
import java.io.Flushable;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;

/** Writes Ethernet frames as pcap with nanosecond times. Output is buffered. Threads may share one writer. */
public final class PcapWriter implements Closeable, Flushable {
    /** How long, in all, taps wait for a stream that is slow, before they leave it to the backlog for good. */
    private static final int PATIENCE_SLICES = 25;

    private static final long SLICE_MILLIS = 10;

    private final OutputStream out;
    /** The way of the taps' frames to {@link #out}. */
    private final Outlet tapped;

    private final AtomicInteger slicesLeft = new AtomicInteger(PATIENCE_SLICES);
    private volatile boolean closed;

    private PcapWriter(OutputStream out, boolean mayPause) throws IOException {
        this.out = new BufferedOutputStream(out, 1 << 16);
        this.out.write(PcapFormat.fileHeader());
        tapped = new Outlet(this.out, new Outlet.Observer() {
            @Override
            public void dropped(long frames) {
                System.getLogger("io.rocecm")
                        .log(System.Logger.Level.WARNING, "a capture was not read in time; frames dropped: " + frames);
            }
        });
        if (mayPause) {
            tapped.stopWaiting();
        }
    }

    /** Creates the file, or replaces it. */
    public static PcapWriter create(Path file) throws IOException {
        OutputStream out = Files.newOutputStream(file);
        return new PcapWriter(out, !Files.isRegularFile(file));
    }

    /** Writes to a stream, which {@link #close()} closes. */
    public static PcapWriter create(OutputStream out) throws IOException {
        return new PcapWriter(out, true);
    }

    /**
     * Appends a frame, and waits for the stream if need be. Past 262,144 bytes it is cut, as a snap length would cut it.
     *
     * @throws IllegalArgumentException if the time is outside the years 1970 to 2106, which pcap cannot hold
     */
    public synchronized void write(Instant time, byte[] ethernetFrame) throws IOException {
        byte[] record = PcapFormat.record(time, ethernetFrame);
        requireOpen();
        tapped.written().join();
        out.write(record);
    }

    /** Waits for the frames of taps too. */
    @Override
    public synchronized void flush() throws IOException {
        tapped.written().join();
        requireNoFailure();
        out.flush();
    }

    /** Waits for the frames of taps too. */
    @Override
    public synchronized void close() throws IOException {
        if (closed) {
            return;
        }
        closed = true;
        try (out) {
            flush();
        }
    }

    /** Takes no lock of this writer, which a thread that waits for the stream may hold. */
    void offer(byte[] record) throws IOException {
        requireOpen();
        tapped.write(record);
        CompletableFuture<Void> written = tapped.written();
        while (slicesLeft.get() > 0 && !completesInASlice(written)) {
            slicesLeft.decrementAndGet();
        }
        requireNoFailure();
    }

    long dropped() {
        return tapped.dropped();
    }

    private static boolean completesInASlice(CompletableFuture<Void> written) {
        try {
            written.get(SLICE_MILLIS, TimeUnit.MILLISECONDS);
            return true;
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return true;
        } catch (ExecutionException | TimeoutException e) {
            return false;
        }
    }

    private void requireOpen() throws IOException {
        if (closed) {
            throw new IOException("the capture file is closed");
        }
    }

    private void requireNoFailure() throws IOException {
        IOException failure = tapped.failure().orElse(null);
        if (failure != null) {
            throw new IOException(failure.getMessage(), failure);
        }
    }
}
