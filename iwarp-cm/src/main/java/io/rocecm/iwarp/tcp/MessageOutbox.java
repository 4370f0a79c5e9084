package io.rocecm.iwarp.tcp;

import io.rocecm.api.ConnectionException;
import io.rocecm.api.Ending;
import io.rocecm.api.internal.Attempt;
import io.rocecm.iwarp.codec.RdmapOpcode;
import io.rocecm.iwarp.codec.Segment;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * One connection's messages from {@code send} until TCP has taken them. Read Responses are counted apart, so that our own
 * messages never keep us from reading: two busy ends would wait for each other. Thread-safe.
 */
final class MessageOutbox {
    private final TcpEngine engine;
    private final Attempt attempt;
    private final TcpWire wire;
    private final Runnable onResponseWritten;
    private final Set<Unsent> unsent = new LinkedHashSet<>();
    private long messageBytes;
    private long responseBytes;
    private boolean answering;
    private @Nullable Ending ending;

    private static final class Unsent {
        final CompletableFuture<Void> written = new CompletableFuture<>();
        final long cost;
        final boolean isResponse;

        Unsent(Segment message) {
            cost = SendLimits.cost(message);
            isResponse = message.is(RdmapOpcode.READ_RESPONSE);
        }
    }

    MessageOutbox(TcpEngine engine, Attempt attempt, TcpWire wire, Runnable onResponseWritten) {
        this.engine = engine;
        this.attempt = attempt;
        this.wire = wire;
        this.onResponseWritten = onResponseWritten;
    }

    synchronized CompletableFuture<Void> send(Segment message) {
        if (ending != null) {
            return CompletableFuture.failedFuture(new ConnectionException(ending));
        }
        Unsent entry = new Unsent(message);
        if (!(entry.isResponse ? answering || hasRoomForAResponse() : engine.sendLimits.hasRoom(messageBytes))) {
            engine.counters.refusedSends.incrementAndGet();
            return CompletableFuture.failedFuture(new IllegalStateException("not sent: too much is waiting for "
                    + wire.peer + " already; the limits are " + engine.sendLimits));
        }
        unsent.add(entry);
        count(entry, entry.cost);
        engine.loop.execute(() -> wire.machine().send(message, () -> written(entry)));
        return entry.written;
    }

    synchronized boolean hasRoomForAResponse() {
        return engine.sendLimits.hasRoom(responseBytes);
    }

    /** While the handler has a Read Request, its response is never refused: the peer would wait for it for ever. */
    synchronized void setAnswering(boolean on) {
        answering = on;
    }

    private void count(Unsent entry, long bytes) {
        if (entry.isResponse) {
            responseBytes += bytes;
        } else {
            messageBytes += bytes;
        }
        engine.sendLimits.add(bytes);
    }

    private synchronized void written(Unsent entry) {
        unsent.remove(entry);
        count(entry, -entry.cost);
        attempt.callBack(() -> entry.written.complete(null));
        if (entry.isResponse) {
            engine.loop.execute(onResponseWritten);
        }
    }

    /** On the loop, once the socket is closed. */
    synchronized void failAll(Ending over) {
        ending = over;
        ConnectionException failure = new ConnectionException(over);
        for (Unsent entry : List.copyOf(unsent)) {
            count(entry, -entry.cost);
            attempt.callBack(() -> entry.written.completeExceptionally(failure));
        }
        unsent.clear();
    }
}
