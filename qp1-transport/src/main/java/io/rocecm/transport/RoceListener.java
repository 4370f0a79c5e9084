package io.rocecm.transport;

import io.rocecm.api.Ending;
import io.rocecm.api.Listener;
import io.rocecm.api.PrivateData;
import io.rocecm.api.RequestHandler;
import io.rocecm.api.ServiceAddress;
import io.rocecm.api.internal.HandlerCalls;
import io.rocecm.fsm.Acceptor;
import io.rocecm.fsm.CmId;
import io.rocecm.fsm.Owner;
import io.rocecm.fsm.Service;

/** Passes one service's requests from the state machine to the application's handler. */
final class RoceListener implements Listener, Acceptor {
    final Service service;

    private final Engine engine;
    private final ServiceAddress address;
    private final HandlerCalls handler;

    RoceListener(Engine engine, ServiceAddress address, int backlog, RequestHandler handler) {
        this.engine = engine;
        this.address = address;
        this.handler = new HandlerCalls(engine, handler);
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
        handler.requested(new RoceRequest(engine, attempt, id, fromPeer, peerMaxReadsOut, peerMaxReadsIn));
        return attempt;
    }

    @Override
    public void refused(ServiceAddress peer, Ending why) {
        handler.refused(peer, why);
    }

    @Override
    public void close() {
        // In place on the loop, as listen is, so that the port can be listened on again at once.
        engine.loop.runOrExecute(
                () -> engine.step((machine, now) -> machine.unlisten(service, HandlerCalls.LISTENER_CLOSED, now)));
    }

    @Override
    public String toString() {
        return "listener on " + address;
    }
}
