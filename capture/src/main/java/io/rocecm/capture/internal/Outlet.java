package io.rocecm.capture.internal;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Writes whole records to a stream. At first the caller waits for each. After {@link #stopWaiting} another thread does,
 * and records that do not fit the backlog are dropped and counted. A failed write ends all writing. Thread-safe.
 */
public final class Outlet {
    public static final int BACKLOG_BYTES = 8 << 20;

    /** A pipe takes a write of up to this size whole or not at all, so a process that ends leaves no half record. */
    private static final int ATOMIC_BYTES = 4096;
    /** About what the heap spends on a record, besides its bytes. */
    private static final int OVERHEAD_BYTES = 24;

    /** Hears what is lost, on any thread. It must not block. */
    public interface Observer {
        /** The backlog is full, and a gap begins. */
        default void dropping() {}

        /** A gap has ended. */
        default void dropped(long records) {}

        default void failed(IOException fault) {}
    }

    private final OutputStream out;
    private final Observer observer;
    private final Object writing = new Object();
    private final Deque<byte[]> backlog = new ArrayDeque<>();

    private @Nullable Executor writer;
    private CompletableFuture<Void> written = CompletableFuture.completedFuture(null);
    private boolean draining;
    private long backlogBytes;
    /** In the backlog, or being written. */
    private long unwritten;

    private long gap;
    private long dropped;
    private volatile boolean ended;
    private volatile @Nullable IOException failure;

    public Outlet(OutputStream out, Observer observer) {
        this.out = out;
        this.observer = observer;
    }

    /** From now on {@link #write} never blocks. */
    public synchronized void stopWaiting() {
        if (writer == null) {
            writer = new ThreadPoolExecutor(0, 1, 1, TimeUnit.SECONDS, new LinkedBlockingQueue<>(), task -> {
                Thread thread = new Thread(task, "rocecm-output");
                thread.setDaemon(true);
                return thread;
            });
        }
    }

    /** An empty record only flushes the stream. */
    public void write(byte[] record) {
        if (!ended && !queue(record)) {
            writeNow(record);
        }
    }

    /** Completes when the backlog is next empty. */
    public synchronized CompletableFuture<Void> written() {
        return written;
    }

    /** Waits for the backlog until patience runs out, drops what is left of it, and writes no more. */
    public void finish(CompletableFuture<?> patience) {
        CompletableFuture.anyOf(written(), patience).join();
        synchronized (this) {
            ended = true;
            gap += unwritten;
            dropped += unwritten;
            unwritten = 0;
            backlog.clear();
            endGap();
        }
    }

    public synchronized long dropped() {
        return dropped;
    }

    public Optional<IOException> failure() {
        return Optional.ofNullable(failure);
    }

    /** Returns false if the caller is to write the record. */
    private synchronized boolean queue(byte[] record) {
        if (writer == null) {
            return false;
        }
        if (record.length > 0 && draining && (gap > 0 || backlogBytes + cost(record) > BACKLOG_BYTES)) {
            dropped++;
            if (gap++ == 0) {
                observer.dropping();
            }
            return true;
        }
        backlog.add(record);
        backlogBytes += cost(record);
        unwritten += record.length == 0 ? 0 : 1;
        if (!draining) {
            draining = true;
            written = new CompletableFuture<>();
            CompletableFuture<Void> done = written;
            writer.execute(() -> drain(done));
        }
        return true;
    }

    private void drain(CompletableFuture<Void> done) {
        for (List<byte[]> batch = nextBatch(List.of()); !batch.isEmpty(); batch = nextBatch(batch)) {
            ByteArrayOutputStream joined = new ByteArrayOutputStream();
            batch.forEach(joined::writeBytes);
            writeNow(joined.toByteArray());
        }
        done.complete(null);
    }

    /** Empty when there is no more to do. */
    private synchronized List<byte[]> nextBatch(List<byte[]> previous) {
        if (ended) {
            // A failure is reported as such, and not as a gap.
            backlog.clear();
            unwritten = 0;
            return List.of();
        }
        for (byte[] record : previous) {
            backlogBytes -= cost(record);
            unwritten -= record.length == 0 ? 0 : 1;
        }
        // One long gap is easier to read around, and to report, than many short ones.
        if (backlogBytes <= BACKLOG_BYTES / 2) {
            endGap();
        }
        List<byte[]> batch = new ArrayList<>();
        int bytes = 0;
        while (!backlog.isEmpty() && (batch.isEmpty() || bytes + backlog.getFirst().length <= ATOMIC_BYTES)) {
            bytes += backlog.getFirst().length;
            batch.add(backlog.removeFirst());
        }
        draining = !batch.isEmpty();
        return batch;
    }

    private void endGap() {
        long records = gap;
        gap = 0;
        if (records > 0) {
            observer.dropped(records);
        }
    }

    private void writeNow(byte[] bytes) {
        synchronized (writing) {
            try {
                if (failure == null) {
                    out.write(bytes);
                    out.flush();
                }
            } catch (IOException e) {
                fail(e);
            } catch (RuntimeException e) {
                fail(new IOException(e));
            }
        }
    }

    private void fail(IOException fault) {
        // The owner may close the stream under a write that it has given up on.
        if (!ended) {
            failure = fault;
            ended = true;
            observer.failed(fault);
        }
    }

    private static int cost(byte[] record) {
        return record.length + OVERHEAD_BYTES;
    }
}
