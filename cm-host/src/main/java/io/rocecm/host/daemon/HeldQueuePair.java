package io.rocecm.host.daemon;

import static java.util.Objects.requireNonNull;

import io.rocecm.api.PathAttributes;
import io.rocecm.api.QueuePair;
import io.rocecm.api.QueuePairPort.Reservation;
import io.rocecm.api.Route;
import io.rocecm.ernic.qp.DataQueuePair;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A device's queue pair, with its client's steps put in their places. Confined to the loop. */
final class HeldQueuePair implements Reservation {
    private final Reservation reserved;
    private final Runnable onFree;
    /** Null again once it has ended, since TIMEWAIT lasts far longer than a short connection. */
    private @Nullable ServedConnection connection;

    private boolean halted;

    HeldQueuePair(Reservation reserved, Runnable onFree) {
        this.reserved = reserved;
        this.onFree = onFree;
    }

    @Override
    public int qpn() {
        return reserved.qpn();
    }

    @Override
    public CompletionStage<Void> prepare(QueuePair agreed, Route route) {
        return prepare(agreed, route, PathAttributes.defaults());
    }

    @Override
    public CompletionStage<Void> prepare(QueuePair agreed, Route route, PathAttributes path) {
        if (halted || connection == null) {
            return CompletableFuture.failedFuture(new IllegalStateException("its client has gone"));
        }
        Supplier<CompletionStage<Void>> step = () -> requireNonNull(connection).prepareStep(agreed, route, path);
        // Only an ERNIC has anything to program.
        return reserved instanceof DataQueuePair ernic ? ernic.prepare(agreed, route, path, step) : step.get();
    }

    @Override
    public CompletionStage<Void> stop() {
        return connection == null ? reserved.stop() : connection.stopStep().thenCompose(done -> reserved.stop());
    }

    /** Stops it now, without finishing its work, because the memory that the work is in has gone. */
    void halt() {
        halted = true;
        if (reserved instanceof DataQueuePair ernic) {
            ernic.halt();
        }
    }

    boolean hasRegisters() {
        return reserved instanceof DataQueuePair;
    }

    List<String> dump() {
        return ((DataQueuePair) reserved).dump();
    }

    @Nullable
    ServedConnection connection() {
        return connection;
    }

    void belongTo(@Nullable ServedConnection served) {
        connection = served;
    }

    @Override
    public byte[] save() {
        return requireNonNull(connection).deed().before(reserved.save());
    }

    @Override
    public void free() {
        onFree.run();
        reserved.free();
    }
}
