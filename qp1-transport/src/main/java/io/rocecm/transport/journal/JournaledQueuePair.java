package io.rocecm.transport.journal;

import io.rocecm.api.PathAttributes;
import io.rocecm.api.PrivateData;
import io.rocecm.api.QueuePair;
import io.rocecm.api.QueuePairPort.Reservation;
import io.rocecm.api.Route;
import io.rocecm.api.internal.Callbacks;
import io.rocecm.api.internal.Checks;
import io.rocecm.fsm.SavedConnection;
import io.rocecm.transport.journal.JournalEntry.Stage;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/**
 * A device's reservation, with the journal written ahead of it. No queue pair is enabled before the journal knows it, and
 * the journal knows it until it is free. So whenever the process is killed, the next one finds nothing that it cannot explain.
 */
public final class JournaledQueuePair implements Reservation {
    private final Journal journal;
    private final Reservation device;
    private @Nullable JournalEntry entry;

    JournaledQueuePair(Journal journal, Reservation device) {
        this.journal = journal;
        this.device = device;
    }

    /** For a connection of an earlier process. */
    public static JournaledQueuePair inherited(Journal journal, JournalEntry entry, Reservation device) {
        JournaledQueuePair inherited = new JournaledQueuePair(journal, device);
        inherited.entry = entry;
        return inherited;
    }

    public Reservation device() {
        return device;
    }

    /** Call {@link #prepare} only once this has succeeded. It completes on the loop. */
    public CompletableFuture<Void> starting(SavedConnection connection, Route route) {
        journal.checkNotStalled();
        entry = new JournalEntry(Stage.STARTING, connection, route, Optional.empty());
        return journal.put(entry);
    }

    @Override
    public int qpn() {
        return device.qpn();
    }

    @Override
    public CompletionStage<Void> prepare(QueuePair queuePair, Route route) {
        return prepare(queuePair, route, PathAttributes.defaults());
    }

    @Override
    public CompletionStage<Void> prepare(QueuePair queuePair, Route route, PathAttributes path) {
        return device.prepare(queuePair, route, path);
    }

    /** Completes once a restart would keep the connection, or the disk has failed or stalled. Call it again after a change. */
    public CompletableFuture<Void> established(SavedConnection connection) {
        if (entry().stage() == Stage.ENDING) {
            return CompletableFuture.completedFuture(null);
        }
        entry = new JournalEntry(
                Stage.ESTABLISHED, connection, entry().route(), entry().device().or(this::askDevice));
        return journal.patiently(journal.put(entry));
    }

    private Optional<PrivateData> askDevice() {
        try {
            byte[] saved = device.save();
            Checks.inRange("the length of what the device saves", saved.length, 0, JournalEntry.MAX_DEVICE_BYTES);
            return Optional.of(PrivateData.of(saved));
        } catch (Throwable fault) {
            Callbacks.report("queue pair " + qpn() + " will not survive a restart", fault);
            return Optional.empty();
        }
    }

    /** The application hears of the end after this, so a restart brings back no connection that it has seen end. */
    @Override
    public CompletionStage<Void> stop() {
        entry = entry().at(Stage.ENDING);
        CompletableFuture<Void> written = journal.patiently(journal.put(entry));
        return device.stop().thenCombine(written, (stopped, done) -> null);
    }

    @Override
    public void free() {
        if (entry != null) {
            journal.remove(entry);
        }
        device.free();
    }

    private JournalEntry entry() {
        return Objects.requireNonNull(entry);
    }
}
