package io.rocecm.transport.journal;

import io.rocecm.api.Scheduler;
import io.rocecm.api.internal.Callbacks;
import io.rocecm.api.internal.Stages;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a store in step with the connections. The loop says what has changed, and a worker writes it, one batch at a time.
 * While the disk is slow, only the latest change to each connection waits. Confined to the loop once it is open.
 */
public final class Journal {
    /** The store is written anew when it has grown to twice what it held then, and this much more. */
    private static final int SLACK_BYTES = 64 * 1024;
    /** How long anything but a new connection waits for the disk. */
    private static final Duration PATIENCE = Duration.ofSeconds(1);
    /** After a write has taken this long new connections are refused, since each leaves a change that waits for it. */
    private static final Duration STALLED = Duration.ofSeconds(30);
    /** The store is out of date after a failed write, and the next change may be days away. */
    private static final Duration RETRY = Duration.ofSeconds(5);

    private final Store store;
    private final Scheduler loop;
    private final String device;
    private final Map<Integer, JournalEntry> entries = new LinkedHashMap<>();
    private final AtomicLong failedWrites = new AtomicLong();

    /** By key, and null for a connection that is gone. */
    private Map<Integer, @Nullable JournalEntry> changes = new LinkedHashMap<>();

    private CompletableFuture<Void> nextWrite = new CompletableFuture<>();
    private @Nullable CompletableFuture<Void> currentWrite;
    private long writeBegan;
    private Scheduler.Timer retry = () -> {};
    private long bytesLeft;
    /** After a failed write the store may end in half a record, behind which nothing could be read. */
    private boolean failing;

    // Guarded by the store.
    private boolean storeBusy;
    private boolean closed;

    private Journal(Store store, Scheduler loop, String device) {
        this.store = store;
        this.loop = loop;
        this.device = device;
    }

    /** Blocks. If it throws, the file is as it was. */
    public static Journal open(Path path, String device, Scheduler loop) throws IOException {
        Store store = JournalFile.open(path);
        try {
            Journal journal = new Journal(store, loop, device);
            JournalFormat.read(store, device).forEach(entry -> journal.entries.put(entry.key(), entry));
            journal.writeFirst();
            return journal;
        } catch (IOException | RuntimeException e) {
            store.close();
            throw e;
        }
    }

    /** A full disk is no reason to leave connections without an endpoint. With none to adopt, it is better known at once. */
    private void writeFirst() throws IOException {
        try {
            bytesLeft = rewrite(entries());
        } catch (IOException e) {
            if (entries.isEmpty()) {
                throw new IOException(cannotWrite(e), e);
            }
            noteFailure(e);
        }
    }

    /** Oldest first. */
    public List<JournalEntry> entries() {
        return List.copyOf(entries.values());
    }

    /** From any thread. */
    public long failedWrites() {
        return failedWrites.get();
    }

    void checkNotStalled() {
        if (currentWrite != null && loop.nanoTime() - writeBegan > STALLED.toNanos()) {
            throw new IllegalStateException(
                    "a write to the journal " + store.name() + " has taken over " + STALLED.toSeconds() + " s");
        }
    }

    /** Completes on the loop, once the entry has been written or that has failed. */
    CompletableFuture<Void> put(JournalEntry entry) {
        entries.put(entry.key(), entry);
        return change(entry.key(), entry);
    }

    @SuppressWarnings("FutureReturnValueIgnored") // An entry that stays only draws one DREQ more.
    void remove(JournalEntry entry) {
        entries.remove(entry.key());
        change(entry.key(), null);
    }

    /** Completes when the write has, however that ends, but does not wait long for a stalled disk. */
    @SuppressWarnings("FutureReturnValueIgnored") // Only the callback matters.
    CompletableFuture<Void> patiently(CompletableFuture<Void> write) {
        CompletableFuture<Void> done = new CompletableFuture<>();
        Scheduler.Timer limit = loop.schedule(PATIENCE, () -> done.complete(null));
        write.whenComplete((written, failure) -> {
            limit.cancel();
            done.complete(null);
        });
        return done;
    }

    /** Completes once all that has changed so far is written, or patience has run out. */
    public CompletableFuture<Void> flush() {
        if (failing && currentWrite == null) {
            startWrite();
        }
        CompletableFuture<Void> last = changes.isEmpty() ? currentWrite : nextWrite;
        return last == null ? CompletableFuture.completedFuture(null) : patiently(last);
    }

    /** A write that has stalled keeps the lock until it ends, which may be after the loop has. */
    public void close() {
        synchronized (store) {
            closed = true;
            if (!storeBusy) {
                store.close();
            }
        }
    }

    private CompletableFuture<Void> change(int key, @Nullable JournalEntry entry) {
        changes.put(key, entry);
        CompletableFuture<Void> write = nextWrite;
        if (currentWrite == null) {
            startWrite();
        }
        return write;
    }

    private void startWrite() {
        synchronized (store) {
            if (closed) {
                return;
            }
            storeBusy = true;
        }
        Map<Integer, @Nullable JournalEntry> batch = changes;
        List<JournalEntry> all = failing || bytesLeft < 0 ? entries() : null;
        long room = bytesLeft;
        CompletableFuture<Void> write = nextWrite;
        changes = new LinkedHashMap<>();
        nextWrite = new CompletableFuture<>();
        currentWrite = write;
        writeBegan = loop.nanoTime();
        retry.cancel();
        loop.workers().execute(() -> {
            Runnable outcome;
            try {
                long left = all == null ? room - append(batch) : rewrite(all);
                outcome = () -> onWritten(write, left);
            } catch (IOException | RuntimeException e) {
                outcome = () -> onFailed(write, e);
            }
            releaseStore();
            loop.execute(outcome);
        });
    }

    private void onWritten(CompletableFuture<Void> write, long left) {
        bytesLeft = left;
        failing = false;
        write.complete(null);
        startNextWrite();
    }

    private void onFailed(CompletableFuture<Void> write, Exception cause) {
        noteFailure(cause);
        retry = loop.schedule(RETRY, this::startWrite);
        write.completeExceptionally(new IOException(cannotWrite(cause), cause));
        startNextWrite();
    }

    private String cannotWrite(Exception cause) {
        return "cannot write the journal " + store.name() + ": " + Stages.describe(cause);
    }

    private void noteFailure(Exception cause) {
        failedWrites.incrementAndGet();
        if (!failing) {
            Callbacks.warn(
                    "new connections are refused while the journal " + store.name() + " cannot be written", cause);
        }
        failing = true;
    }

    private void startNextWrite() {
        currentWrite = null;
        if (!changes.isEmpty()) {
            startWrite();
        }
    }

    // These run on a worker.

    private int append(Map<Integer, @Nullable JournalEntry> batch) throws IOException {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        batch.forEach(
                (key, entry) -> out.writeBytes(entry == null ? JournalFormat.gone(key) : JournalFormat.record(entry)));
        store.append(out.toByteArray());
        return out.size();
    }

    /** Returns how much may be appended before the next time. */
    private long rewrite(List<JournalEntry> all) throws IOException {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        out.writeBytes(JournalFormat.header(device));
        all.forEach(entry -> out.writeBytes(JournalFormat.record(entry)));
        store.replace(out.toByteArray());
        return (long) out.size() + SLACK_BYTES;
    }

    private void releaseStore() {
        synchronized (store) {
            storeBusy = false;
            if (closed) {
                store.close();
            }
        }
    }
}
