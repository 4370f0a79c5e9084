package io.rocecm.iwarp.tcp;

import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.ChannelFactory;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.socket.SocketChannel;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.rocecm.api.Ending;
import io.rocecm.api.Listener;
import io.rocecm.api.ServiceAddress;
import io.rocecm.api.internal.HandlerCalls;
import io.rocecm.api.internal.Stages;
import io.rocecm.iwarp.codec.MpaFrame;
import io.rocecm.iwarp.fsm.Owner;
import io.rocecm.iwarp.fsm.State;
import io.rocecm.iwarp.fsm.Step;
import java.io.IOException;
import java.net.BindException;
import java.net.Inet4Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.StandardProtocolFamily;
import java.net.StandardSocketOptions;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.UnsupportedAddressTypeException;
import java.time.Duration;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalInt;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * A listening socket, and its connections until they are decided. A request that finds the backlog full waits its turn,
 * as it would on RoCE by being sent again. Confined to the loop, apart from the constructor and {@link Listener}.
 */
@SuppressWarnings(
        "FutureReturnValueIgnored") // Registering a bound socket, and closing it, have no outcome of interest.
final class TcpListener implements Listener {
    /** With this many connections that the handler has not seen, new ones are left in the kernel's queue. */
    private static final int MAX_ARRIVALS = 4096;

    private static final Duration AFTER_A_FAILED_ACCEPT = Duration.ofMillis(100);
    private static final Duration NEXT_SELECT = Duration.ofMillis(1);

    private final TcpEngine engine;
    private final int backlog;
    private final HandlerCalls handler;
    private final ServerSocketChannel socket;
    private final ServiceAddress address;
    private final Set<Wire> arrivals = new HashSet<>();
    private final Map<Wire, MpaFrame> queued = new LinkedHashMap<>();
    private final Set<TcpAttempt> undecided = new HashSet<>();
    private @Nullable NioServerSocketChannel channel;
    private boolean acceptFailed;

    /** Binds on the caller's thread, which may be the loop itself and so cannot wait for it. */
    TcpListener(TcpEngine engine, InetSocketAddress bindTo, int backlog, HandlerCalls handler) throws IOException {
        this.engine = engine;
        this.backlog = backlog;
        this.handler = handler;
        InetAddress host = bindTo.getAddress();
        socket = host instanceof Inet4Address
                ? ServerSocketChannel.open(StandardProtocolFamily.INET)
                : ServerSocketChannel.open();
        try {
            // The window's scale is settled in the SYN, before the connection has a socket of its own.
            OptionalInt receiveBuffer = engine.socketOptions.receiveBuffer();
            if (receiveBuffer.isPresent()) {
                socket.setOption(StandardSocketOptions.SO_RCVBUF, receiveBuffer.getAsInt());
            }
            // Where the host has no IPv6, "::" stands for the wildcard that it does have.
            boolean anyFamily = host.isAnyLocalAddress() && !(host instanceof Inet4Address);
            socket.bind(anyFamily ? new InetSocketAddress(bindTo.getPort()) : bindTo, MAX_ARRIVALS);
        } catch (IOException | UnsupportedAddressTypeException e) {
            socket.close();
            throw new BindException("cannot listen on " + ServiceAddress.of(bindTo) + ": " + Stages.describe(e));
        }
        address = ServiceAddress.of(host, socket.socket().getLocalPort());
    }

    /** Instead of {@link #start}. */
    void discard() throws IOException {
        socket.close();
    }

    void start() {
        engine.listeners.add(this);
        ChannelFactory<NioServerSocketChannel> bound = () -> channel = new NioServerSocketChannel(socket);
        ServerBootstrap bootstrap = new ServerBootstrap()
                .group(engine.netty)
                .channelFactory(bound)
                .handler(new AcceptFailures())
                .childHandler(new ChannelInitializer<SocketChannel>() {
                    @Override
                    protected void initChannel(SocketChannel accepted) {
                        arrivals.add(Wire.incoming(engine, accepted, Arrival::new));
                        throttle();
                    }
                });
        engine.socketOptions.applyTo(bootstrap::childOption);
        bootstrap.register();
    }

    private void throttle() {
        if (channel != null) {
            channel.config().setAutoRead(!acceptFailed && arrivals.size() < MAX_ARRIVALS);
        }
    }

    void decided(TcpAttempt attempt) {
        if (undecided.remove(attempt)) {
            admit();
        }
    }

    private void admit() {
        while (undecided.size() < backlog && !queued.isEmpty()) {
            Wire wire = queued.keySet().iterator().next();
            MpaFrame request = Objects.requireNonNull(queued.remove(wire));
            arrivals.remove(wire);
            // One that was refused for waiting too long is still here until its socket has closed.
            if (wire.machine().state() == State.REQUEST_RECEIVED) {
                TcpAttempt server = new TcpAttempt(engine);
                server.adopt(wire, this);
                undecided.add(server);
                handler.requested(server.attempt, new TcpRequest(engine, server, request));
            }
        }
        throttle();
    }

    void stop(Ending ending) {
        if (!engine.listeners.remove(this)) {
            return;
        }
        Objects.requireNonNull(channel).close();
        channel = null;
        queued.clear();
        List.copyOf(arrivals).forEach(wire -> wire.machine().end(ending));
        List.copyOf(undecided).forEach(attempt -> attempt.end(ending));
    }

    @Override
    public ServiceAddress address() {
        return address;
    }

    /** The JDK frees the port only at the next select, and the caller may want to listen on it again at once. */
    @Override
    public void close() {
        CompletableFuture<Boolean> portFree = new CompletableFuture<>();
        engine.loop.execute(() -> {
            stop(HandlerCalls.LISTENER_CLOSED);
            engine.loop.schedule(NEXT_SELECT, () -> portFree.complete(true));
        });
        engine.loop.await(portFree);
    }

    @Override
    public String toString() {
        return "listener on " + address;
    }

    /** Owns a connection until the handler is shown its request. It has no queue pair before that. */
    private final class Arrival implements Owner {
        private final Wire wire;

        Arrival(Wire wire) {
            this.wire = wire;
        }

        @Override
        public void requested(MpaFrame request) {
            queued.put(wire, request);
            admit();
        }

        @Override
        public void ended(Ending ending) {
            arrivals.remove(wire);
            queued.remove(wire);
            engine.counters.ended(ending);
            if (channel != null) {
                handler.refused(wire.peer, ending);
            }
            throttle();
        }
    }

    /** Out of file descriptors, the socket stays readable: pause, so that the loop does not spin. */
    private final class AcceptFailures extends ChannelInboundHandlerAdapter {
        @Override
        public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
            engine.counters.count(Step.TCP_FAILED);
            acceptFailed = true;
            throttle();
            engine.loop.schedule(AFTER_A_FAILED_ACCEPT, () -> {
                acceptFailed = false;
                throttle();
            });
        }
    }
}
