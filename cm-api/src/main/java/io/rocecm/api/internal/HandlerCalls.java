package io.rocecm.api.internal;

import io.rocecm.api.ConnectionRequest;
import io.rocecm.api.EndReason;
import io.rocecm.api.Ending;
import io.rocecm.api.RequestHandler;
import io.rocecm.api.ServiceAddress;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicInteger;

/** Calls one listener's handler, off the current step and safely. Used on the loop. */
public final class HandlerCalls {
    public static final Ending LISTENER_CLOSED = Ending.of(EndReason.REFUSED, "refused: the listener was closed");
    /** Refusals hold no place in the backlog, so without this a flood of them could pile up behind a slow handler. */
    private static final int MAX_UNREAD_REFUSALS = 16;

    private final EndpointCore core;
    private final RequestHandler handler;
    private final AtomicInteger unreadRefusals = new AtomicInteger();
    private final Throttle refusals = new Throttle();

    public HandlerCalls(EndpointCore core, RequestHandler handler) {
        this.core = core;
        this.handler = Objects.requireNonNull(handler, "handler");
    }

    public void requested(Attempt attempt, ConnectionRequest request) {
        attempt.callBack(() -> {
            try {
                handler.onRequest(request);
            } catch (Throwable fault) {
                rejectIfUndecided(request);
                Callbacks.report("the handler of " + request + " failed", fault);
            }
        });
    }

    private static void rejectIfUndecided(ConnectionRequest request) {
        try {
            request.reject();
        } catch (IllegalStateException decided) {
            // The handler's own decision stands.
        }
    }

    public void refused(ServiceAddress peer, Ending why) {
        if (unreadRefusals.get() < MAX_UNREAD_REFUSALS && refusals.allows(core.scheduler.nanoTime())) {
            unreadRefusals.incrementAndGet();
            core.callBack(this, () -> {
                try {
                    handler.onRefused(peer, why);
                } finally {
                    unreadRefusals.decrementAndGet();
                }
            });
        }
    }
}
