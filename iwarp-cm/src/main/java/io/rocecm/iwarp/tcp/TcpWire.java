package io.rocecm.iwarp.tcp;

import io.rocecm.api.ConnectionOptions;
import io.rocecm.api.Ending;
import io.rocecm.api.MacAddress;
import io.rocecm.api.Route;
import io.rocecm.api.Scheduler;
import io.rocecm.api.ServiceAddress;
import io.rocecm.iwarp.fsm.MpaHost;
import io.rocecm.iwarp.fsm.MpaState;
import io.rocecm.iwarp.fsm.MpaStateMachine;
import io.rocecm.iwarp.fsm.MpaStep;
import io.rocecm.iwarp.fsm.Owner;
import io.rocecm.iwarp.socket.Sockets;
import io.rocecm.iwarp.socket.TcpSocket;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Collections;
import java.util.Iterator;
import java.util.Objects;
import java.util.OptionalInt;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** One connection's socket and timer, joined to its state machine. Confined to the loop, apart from the getters. */
final class TcpWire implements MpaHost, Sockets.Caller, TcpSocket.Events {
    private static final int HOP_LIMIT = 64;

    final ServiceAddress peer;
    final MpaHistory history;

    private final TcpEngine engine;
    private final ConnectionOptions options;
    private @Nullable MpaStateMachine machine;
    private Runnable giveUpConnecting = () -> {};
    private Runnable onClosed = () -> {};
    /** These two are null unless TCP is up. An initiator may use several sockets in turn. */
    private @Nullable TcpSocket socket;

    private @Nullable Output output;
    private volatile @Nullable ServiceAddress local;
    private Scheduler.@Nullable Timer timer;
    private boolean machineReads = true;
    private boolean applicationReads = true;

    private TcpWire(TcpEngine engine, ServiceAddress peer, ConnectionOptions options) {
        this.engine = engine;
        this.peer = peer;
        this.options = options;
        history = new MpaHistory(engine.loop.nanoTime());
    }

    static TcpWire outgoing(TcpEngine engine, Owner owner, ServiceAddress peer, ConnectionOptions options) {
        TcpWire wire = new TcpWire(engine, peer, options);
        wire.machine = MpaStateMachine.connect(engine.settings, wire, owner, peer, options);
        return wire;
    }

    static TcpWire incoming(TcpEngine engine, TcpSocket socket, Runnable onClosed, Function<TcpWire, Owner> owner) {
        TcpWire wire = new TcpWire(engine, socket.peer(), ConnectionOptions.defaults());
        wire.onClosed = onClosed;
        wire.use(socket);
        wire.machine = MpaStateMachine.respond(engine.settings, wire, owner.apply(wire), wire.peer);
        return wire;
    }

    private void use(TcpSocket connected) {
        socket = connected;
        output = new Output(connected);
        local = connected.local();
        connected.start(this);
    }

    MpaStateMachine machine() {
        return Objects.requireNonNull(machine);
    }

    /** Once TCP is up. */
    ServiceAddress local() {
        return Objects.requireNonNull(local);
    }

    /** TCP deals with the link, so there are no MACs to tell. */
    Route route() {
        return new Route(local().host(), peer.host(), MacAddress.ZERO, MacAddress.ZERO, OptionalInt.empty(), HOP_LIMIT);
    }

    void setTrafficClass(int trafficClass) {
        if (socket != null) {
            socket.setTrafficClass(trafficClass);
        }
    }

    /** TCP's own flow control then holds the peer back. */
    void setApplicationReading(boolean on) {
        applicationReads = on;
        setReading(machineReads);
    }

    @Override
    public void connect() {
        giveUpConnecting = engine.sockets.connect(peer, options, this);
    }

    @Override
    public void write(Iterator<byte[]> frames, Runnable onWritten) {
        if (output != null) {
            output.add(frames, onWritten);
        }
    }

    @Override
    public void setReading(boolean on) {
        machineReads = on;
        if (socket != null) {
            socket.setReading(machineReads && applicationReads);
        }
    }

    @Override
    public void shutdownOutput() {
        write(Collections.emptyIterator(), () -> {
            Objects.requireNonNull(socket).shutdownOutput();
            engine.loop.execute(machine()::finSent);
        });
    }

    @Override
    public void close() {
        letGo(TcpSocket::close);
    }

    @Override
    public void reset() {
        letGo(TcpSocket::reset);
    }

    private void letGo(Consumer<TcpSocket> how) {
        giveUpConnecting.run();
        if (socket != null) {
            how.accept(socket);
            onClosed.run();
        }
        socket = null;
        output = null;
    }

    @Override
    public void startTimer(Duration delay) {
        stopTimer();
        timer = engine.loop.schedule(delay, () -> machine().timerExpired());
    }

    @Override
    public void stopTimer() {
        if (timer != null) {
            timer.cancel();
            timer = null;
        }
    }

    @Override
    public void record(MpaStep step) {
        engine.counters.count(step);
        history.add(engine.loop.nanoTime(), step);
    }

    @Override
    public void entered(MpaState state) {
        history.ledTo(state);
    }

    @Override
    public void connected(TcpSocket connected) {
        giveUpConnecting = () -> {};
        use(connected);
        machine().tcpConnected();
    }

    @Override
    public void failed(Ending why) {
        machine().tcpFailed(why);
    }

    @Override
    public void received(ByteBuffer bytes) {
        machine().receive(bytes);
    }

    @Override
    public void writable() {
        Objects.requireNonNull(output).flush();
    }

    @Override
    public void finReceived() {
        machine().finReceived();
    }

    @Override
    public void resetReceived() {
        machine().resetReceived();
    }
}
