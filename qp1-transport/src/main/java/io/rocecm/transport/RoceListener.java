package io.rocecm.transport;

import io.rocecm.api.EndReason;
import io.rocecm.api.Ending;
import io.rocecm.api.Listener;
import io.rocecm.api.PrivateData;
import io.rocecm.api.RequestHandler;
import io.rocecm.api.ServiceAddress;
import io.rocecm.api.internal.Callbacks;
import io.rocecm.fsm.Acceptor;
import io.rocecm.fsm.CmId;
import io.rocecm.fsm.Owner;
import io.rocecm.fsm.Service;
import java.util.concurrent.atomic.AtomicInteger;

/** Passes one service's requests from the state machine to the application's handler. */
final class RoceListener implements Listener, Acceptor {
    private static final Ending CLOSED = Ending.of(EndReason.REFUSED, "refused: the listener was closed");
    /** Refusals hold no place in the backlog, so without this a flood of them could pile up behind a slow handler. */
    private static final int MAX_UNREAD_REFUSALS = 16;

    final Service service;

    private final Engine engine;
    private final ServiceAddress address;
    private final RequestHandler handler;
    private final AtomicInteger unreadRefusals = new AtomicInteger();

    RoceListener(Engine engine, ServiceAddress address, int backlog, RequestHandler handler) {
        this.engine = engine;
        this.address = address;
        this.handler = handler;
        service = new Service(address, backlog, this);
    }

    @Override
    public ServiceAddress address() {
        return address;
    }

    @Override
    public Owner requested(CmId id, PrivateData fromPeer, int peerMaxReadsOut, int peerMaxReadsIn) {
        Attempt attempt = new Attempt(engine);
        attempt.requested(id);
        RoceRequest request = new RoceRequest(engine, attempt, id, fromPeer, peerMaxReadsOut, peerMaxReadsIn);
        engine.callBack(() -> handle(request));
        return attempt;
    }

    private void handle(RoceRequest request) {
        try {
            handler.onRequest(request);
        } catch (Throwable fault) {
            request.rejectIfUndecided();
            Callbacks.report("the handler of " + request + " failed", fault);
        }
    }

    @Override
    public void refused(ServiceAddress peer, Ending why) {
        if (unreadRefusals.get() < MAX_UNREAD_REFUSALS) {
            unreadRefusals.incrementAndGet();
            engine.callBack(() -> {
                try {
                    handler.onRefused(peer, why);
                } finally {
                    unreadRefusals.decrementAndGet();
                }
            });
        }
    }

    @Override
    public void close() {
        // In place on the loop, as listen is, so that the port can be listened on again at once.
        engine.loop.runOrExecute(() -> engine.step((machine, now) -> machine.unlisten(service, CLOSED, now)));
    }

    @Override
    public String toString() {
        return "listener on " + address;
    }
}
