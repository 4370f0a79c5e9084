package io.rocecm.iwarp.tcp;

import io.rocecm.api.Ending;
import io.rocecm.api.Listener;
import io.rocecm.api.ServiceAddress;
import io.rocecm.api.internal.HandlerCalls;
import io.rocecm.iwarp.codec.MpaFrame;
import io.rocecm.iwarp.fsm.MpaState;
import io.rocecm.iwarp.fsm.MpaStep;
import io.rocecm.iwarp.fsm.Owner;
import io.rocecm.iwarp.socket.Acceptor;
import io.rocecm.iwarp.socket.TcpSocket;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/**
 * A listening socket, and its connections until they are decided. A request that finds the backlog full waits its turn,
 * as it would on RoCE by being sent again. Confined to the loop, apart from {@link Listener}.
 */
final class TcpListener implements Listener {
    /** With this many connections that the handler has not seen, new ones are left in TCP's queue. */
    private static final int MAX_ARRIVALS = 4096;

    private static final Duration AFTER_A_FAILED_ACCEPT = Duration.ofMillis(100);

    private final TcpEngine engine;
    private final int backlog;
    private final HandlerCalls handler;
    private final Acceptor acceptor;
    private final Set<TcpWire> arrivals = new LinkedHashSet<>();
    private final Map<TcpWire, MpaFrame> queued = new LinkedHashMap<>();
    private final Set<TcpAttempt> undecided = new LinkedHashSet<>();
    private boolean listening;
    private boolean acceptFailed;

    TcpListener(TcpEngine engine, Acceptor acceptor, int backlog, HandlerCalls handler) {
        this.engine = engine;
        this.acceptor = acceptor;
        this.backlog = backlog;
        this.handler = handler;
    }

    void start() {
        engine.listeners.add(this);
        listening = true;
        acceptor.start(this::onAccepted, this::onAcceptFailed);
    }

    private void onAccepted(TcpSocket socket) {
        ServiceAddress peer = socket.peer();
        if (!engine.admission.allows(peer.host())) {
            engine.counters.notAllowed.incrementAndGet();
            socket.reset();
            return;
        }
        PeerAdmission.Place place = engine.admission.enter(peer.host());
        if (place == null) {
            engine.counters.overPeerLimit.incrementAndGet();
            socket.reset();
            handler.refused(peer, engine.admission.tooMany(peer));
            return;
        }
        arrivals.add(TcpWire.incoming(engine, socket, place::leave, wire -> new Arrival(wire, place)));
        throttle();
    }

    /** Out of file descriptors, the socket stays readable: pause, so that the loop does not spin. */
    private void onAcceptFailed() {
        engine.counters.count(MpaStep.TCP_FAILED);
        acceptFailed = true;
        throttle();
        engine.loop.schedule(AFTER_A_FAILED_ACCEPT, () -> {
            acceptFailed = false;
            throttle();
        });
    }

    private void throttle() {
        acceptor.setAccepting(listening && !acceptFailed && arrivals.size() < MAX_ARRIVALS);
    }

    void decided(TcpAttempt attempt) {
        if (undecided.remove(attempt)) {
            admit();
        }
    }

    private void admit() {
        while (undecided.size() < backlog && !queued.isEmpty()) {
            TcpWire wire = queued.keySet().iterator().next();
            MpaFrame request = Objects.requireNonNull(queued.remove(wire));
            arrivals.remove(wire);
            // One that was refused for waiting too long is still here until its socket has closed.
            if (wire.machine().state() == MpaState.REQUEST_RECEIVED) {
                TcpAttempt server = new TcpAttempt(engine);
                server.adopt(wire, this);
                undecided.add(server);
                handler.requested(server.attempt, new TcpRequest(engine, server, request));
            }
        }
        throttle();
    }

    @SuppressWarnings("FutureReturnValueIgnored") // Whoever wants the port again asks for it.
    void stop(Ending ending) {
        if (!engine.listeners.remove(this)) {
            return;
        }
        listening = false;
        acceptor.close();
        queued.clear();
        List.copyOf(arrivals).forEach(wire -> wire.machine().end(ending));
        List.copyOf(undecided).forEach(attempt -> attempt.end(ending));
    }

    @Override
    public ServiceAddress address() {
        return acceptor.address();
    }

    /** The caller may want to listen on the port again at once. */
    @Override
    @SuppressWarnings("FutureReturnValueIgnored") // Closing cannot fail.
    public void close() {
        CompletableFuture<Boolean> portFree = new CompletableFuture<>();
        engine.loop.execute(() -> {
            stop(HandlerCalls.LISTENER_CLOSED);
            acceptor.close().thenRun(() -> portFree.complete(true));
        });
        engine.sockets.await(portFree);
    }

    @Override
    public String toString() {
        return "listener on " + address();
    }

    /** Owns a connection until the handler is shown its request. It has no queue pair before that. */
    private final class Arrival implements Owner {
        private final TcpWire wire;
        private final PeerAdmission.Place place;

        Arrival(TcpWire wire, PeerAdmission.Place place) {
            this.wire = wire;
            this.place = place;
        }

        @Override
        public void requested(MpaFrame request) {
            if (place.confirm()) {
                queued.put(wire, request);
                admit();
            } else {
                engine.counters.overPeerLimit.incrementAndGet();
                // The state machine is in the middle of a step.
                engine.loop.execute(() -> wire.machine().end(engine.admission.tooMany(wire.peer)));
            }
        }

        @Override
        public void ended(Ending ending) {
            arrivals.remove(wire);
            queued.remove(wire);
            engine.counters.ended(ending);
            if (listening) {
                handler.refused(wire.peer, ending);
            }
            throttle();
        }
    }
}
