package io.rocecm.transport.endpoint;

import io.rocecm.api.Ending;
import io.rocecm.api.Listener;
import io.rocecm.api.RequestHandler;
import io.rocecm.api.ServiceAddress;
import io.rocecm.api.internal.HandlerCalls;
import io.rocecm.fsm.Event;
import io.rocecm.fsm.Service;

/** Passes one service's requests from the state machine to the application's handler. */
final class RoceListener implements Listener {
    final Service service;
    private final Engine engine;
    private final ServiceAddress address;
    private final HandlerCalls handler;

    RoceListener(Engine engine, ServiceAddress address, int backlog, RequestHandler handler) {
        this.engine = engine;
        this.address = address;
        this.handler = new HandlerCalls(engine.core, handler);
        service = new Service(address, backlog, this);
    }

    void requested(Event.Requested event) {
        RoceConnection server = new RoceConnection(engine);
        server.requested(event.id());
        handler.requested(server.attempt, new RoceRequest(server, event.req(), event.fromPeer()));
    }

    void refused(ServiceAddress peer, Ending why) {
        handler.refused(peer, why);
    }

    @Override
    public ServiceAddress address() {
        return address;
    }

    @Override
    public void close() {
        // In place on the loop, as listen is, so that the port can be listened on again at once.
        engine.loop.runOrExecute(() -> engine.machine.unlisten(service, HandlerCalls.LISTENER_CLOSED, engine.now()));
    }

    @Override
    public String toString() {
        return "listener on " + address;
    }
}
