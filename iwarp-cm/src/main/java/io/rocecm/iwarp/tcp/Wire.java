package io.rocecm.iwarp.tcp;

import io.netty.bootstrap.Bootstrap;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelFactory;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelOption;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.channel.socket.ChannelInputShutdownEvent;
import io.netty.channel.socket.SocketChannel;
import io.netty.channel.socket.SocketProtocolFamily;
import io.netty.channel.socket.nio.NioSocketChannel;
import io.rocecm.api.ConnectionOptions;
import io.rocecm.api.MacAddress;
import io.rocecm.api.Route;
import io.rocecm.api.Scheduler;
import io.rocecm.api.ServiceAddress;
import io.rocecm.api.internal.Callbacks;
import io.rocecm.iwarp.fsm.Host;
import io.rocecm.iwarp.fsm.Owner;
import io.rocecm.iwarp.fsm.State;
import io.rocecm.iwarp.fsm.StateMachine;
import io.rocecm.iwarp.fsm.Step;
import java.io.IOException;
import java.net.Inet4Address;
import java.net.InetSocketAddress;
import java.nio.channels.spi.SelectorProvider;
import java.time.Duration;
import java.util.Objects;
import java.util.OptionalInt;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** One connection's socket and timer, joined to its state machine. Confined to the loop, apart from the getters. */
@SuppressWarnings("FutureReturnValueIgnored") // Closing has no outcome of interest; the rest have listeners.
final class Wire implements Host {
    private static final int HOP_LIMIT = 64;

    final ServiceAddress peer;
    final History history;

    private final TcpEngine engine;
    private final ConnectionOptions options;
    private @Nullable StateMachine machine;
    /** The socket whose events count: an initiator may use several in turn. */
    private @Nullable Events socket;

    private volatile @Nullable ServiceAddress local;
    private Scheduler.@Nullable Timer timer;
    private boolean machineReads = true;
    private boolean applicationReads = true;

    private Wire(TcpEngine engine, ServiceAddress peer, ConnectionOptions options) {
        this.engine = engine;
        this.peer = peer;
        this.options = options;
        history = new History(engine.loop.nanoTime());
    }

    static Wire outgoing(TcpEngine engine, Owner owner, ServiceAddress peer, ConnectionOptions options) {
        Wire wire = new Wire(engine, peer, options);
        wire.machine = StateMachine.connect(engine.settings, wire, owner, peer, options);
        return wire;
    }

    static Wire incoming(TcpEngine engine, SocketChannel channel, Function<Wire, Owner> owner) {
        Wire wire = new Wire(engine, ServiceAddress.of(channel.remoteAddress()), ConnectionOptions.defaults());
        wire.local = ServiceAddress.of(channel.localAddress());
        wire.socket = wire.new Events();
        wire.socket.channel = channel;
        channel.pipeline().addLast(wire.socket);
        wire.machine = StateMachine.respond(engine.settings, wire, owner.apply(wire), wire.peer);
        return wire;
    }

    StateMachine machine() {
        return Objects.requireNonNull(machine);
    }

    /** Once TCP is up. */
    ServiceAddress local() {
        return Objects.requireNonNull(local);
    }

    /** The kernel's TCP deals with the link, so there are no MACs to tell. */
    Route route() {
        return new Route(local().host(), peer.host(), MacAddress.ZERO, MacAddress.ZERO, OptionalInt.empty(), HOP_LIMIT);
    }

    void setTrafficClass(int trafficClass) {
        onChannel(channel -> channel.config().setTrafficClass(trafficClass));
    }

    /** TCP's own flow control then holds the peer back. */
    void setApplicationReading(boolean on) {
        applicationReads = on;
        setReading(machineReads);
    }

    @Override
    public void connect() {
        Events fresh = new Events();
        socket = fresh;
        // On a socket of the other family, the traffic class would not reach the wire.
        SocketProtocolFamily family =
                peer.host() instanceof Inet4Address ? SocketProtocolFamily.INET : SocketProtocolFamily.INET6;
        ChannelFactory<SocketChannel> channels =
                () -> fresh.channel = new NioSocketChannel(SelectorProvider.provider(), family);
        Bootstrap bootstrap = new Bootstrap()
                .group(engine.netty)
                .channelFactory(channels)
                .disableResolver()
                .option(ChannelOption.CONNECT_TIMEOUT_MILLIS, 0)
                .option(ChannelOption.IP_TOS, options.trafficClass())
                .handler(fresh);
        engine.socketOptions.applyTo(bootstrap::option);
        options.from().ifPresent(from -> bootstrap.localAddress(from, 0));
        bootstrap
                .connect(new InetSocketAddress(peer.host(), peer.port().orElseThrow()))
                .addListener(done -> fresh.later(() -> {
                    if (!done.isSuccess()) {
                        machine().tcpFailed(TcpErrors.connecting(done.cause(), peer, options.from()));
                    }
                }));
    }

    @Override
    public void write(byte[] bytes, Runnable onWritten) {
        onChannel(channel -> watch(channel.writeAndFlush(Unpooled.wrappedBuffer(bytes)), onWritten));
    }

    @Override
    public void setReading(boolean on) {
        machineReads = on;
        onChannel(channel -> channel.config().setAutoRead(machineReads && applicationReads));
    }

    @Override
    public void shutdownOutput() {
        // Netty would drop what it has not yet handed to the kernel.
        onChannel(channel -> watch(
                channel.writeAndFlush(Unpooled.EMPTY_BUFFER),
                () -> engine.loop.execute(() -> {
                    if (socket != null) {
                        watch(channel.shutdownOutput(), () -> engine.loop.execute(machine()::finSent));
                    }
                })));
    }

    private void watch(ChannelFuture operation, Runnable onSuccess) {
        Events current = Objects.requireNonNull(socket);
        operation.addListener(done -> {
            if (done.isSuccess()) {
                onSuccess.run();
            } else {
                current.later(() -> current.lost(done.cause()));
            }
        });
    }

    @Override
    public void close() {
        Events closing = socket;
        socket = null;
        if (closing != null && closing.channel != null && closing.channel.isRegistered()) {
            closing.channel.close();
        }
    }

    @Override
    public void reset() {
        onChannel(channel -> channel.config().setSoLinger(0));
        close();
    }

    private void onChannel(Consumer<SocketChannel> action) {
        if (socket != null && socket.channel != null && socket.channel.isOpen()) {
            action.accept(socket.channel);
        }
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
    public void record(Step step) {
        engine.counters.count(step);
        history.add(engine.loop.nanoTime(), step);
    }

    @Override
    public void entered(State state) {
        history.ledTo(state);
    }

    /** Passes on one socket's events, for as long as it is the current one. */
    private final class Events extends SimpleChannelInboundHandler<ByteBuf> {
        @Nullable
        SocketChannel channel;

        /** Netty may report a failure from inside the call that a step is making. */
        void later(Runnable step) {
            engine.loop.execute(() -> now(step));
        }

        void now(Runnable step) {
            if (socket == this) {
                step.run();
            }
        }

        void lost(Throwable cause) {
            TcpErrors.gaveUp(cause, peer).ifPresentOrElse(machine()::tcpFailed, machine()::resetReceived);
        }

        @Override
        public void channelActive(ChannelHandlerContext context) {
            local = ServiceAddress.of((InetSocketAddress) context.channel().localAddress());
            now(() -> machine().tcpConnected());
        }

        @Override
        protected void channelRead0(ChannelHandlerContext context, ByteBuf bytes) {
            now(() -> machine().receive(bytes.nioBuffer()));
        }

        @Override
        public void userEventTriggered(ChannelHandlerContext context, Object event) {
            if (event instanceof ChannelInputShutdownEvent) {
                now(() -> machine().finReceived());
            }
        }

        @Override
        public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
            if (!(cause instanceof IOException)) {
                Callbacks.report("the connection with " + peer + " failed", cause);
            }
            now(() -> lost(cause));
        }
    }
}
