package io.rocecm.iwarp;

import io.rocecm.api.Connection;
import io.rocecm.api.ConnectionOptions;
import io.rocecm.api.Endpoint;
import io.rocecm.api.Listener;
import io.rocecm.api.QueuePairPort;
import io.rocecm.api.RequestHandler;
import io.rocecm.api.ServiceAddress;
import io.rocecm.api.internal.AllowList;
import io.rocecm.api.internal.Checks;
import io.rocecm.api.internal.Stages;
import io.rocecm.iwarp.codec.EnhancedSetup;
import io.rocecm.iwarp.codec.Framing;
import io.rocecm.iwarp.codec.MpaFrame;
import io.rocecm.iwarp.codec.Rtr;
import io.rocecm.iwarp.fsm.MpaSettings;
import io.rocecm.iwarp.socket.KernelSockets;
import io.rocecm.iwarp.socket.SocketOptions;
import io.rocecm.iwarp.tcp.PeerAdmission;
import io.rocecm.iwarp.tcp.TcpEngine;
import java.io.IOException;
import java.net.InetAddress;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.SortedMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * An iWARP connection manager on this host's TCP. Its connections are {@link IwarpConnection}s.
 *
 * <pre>{@code
 * try (Endpoint endpoint = IwarpEndpoint.open()) {
 *     Connection connection = endpoint.connect(ServiceAddress.parse("192.0.2.11:7471")).get();
 * }
 * }</pre>
 *
 * <p>Of {@link ConnectionOptions} it uses the private data, the depths, the traffic class, the timeout, the local
 * address and the device options. Listening on port 0 takes a free port, and a wildcard peer stands for loopback.
 */
public final class IwarpEndpoint implements Endpoint {
    private final TcpEngine engine;

    private IwarpEndpoint(TcpEngine engine) {
        this.engine = engine;
    }

    /** An endpoint with the default settings and no device. */
    public static Endpoint open() {
        return builder().open();
    }

    public static Builder builder() {
        return new Builder();
    }

    @Override
    public Listener listen(ServiceAddress address, int backlog, RequestHandler handler) throws IOException {
        return engine.listen(address, backlog, handler);
    }

    @Override
    public CompletableFuture<Connection> connect(ServiceAddress peer, ConnectionOptions options) {
        return engine.connect(peer, options);
    }

    @Override
    public Limits limits() {
        int capacity = engine.privateDataCapacity();
        return new Limits(capacity, capacity, capacity);
    }

    @Override
    public List<Connection> connections() {
        return engine.connections();
    }

    @Override
    public SortedMap<String, Long> counters() {
        return engine.counters();
    }

    @Override
    public CompletableFuture<Void> closeAsync() {
        return engine.shutDown();
    }

    @Override
    public void close() {
        engine.close();
    }

    /** An endpoint's settings. Each setter throws {@link IllegalArgumentException} for a value outside its range. */
    public static final class Builder {
        /** What Linux's drivers can take: they keep the length in eight bits. */
        private static final int PORTABLE_PRIVATE_DATA = 255;

        private static final int MIN_SEGMENT = 128;
        private static final int MAX_KEEP_ALIVE_SECONDS = 32_767;
        private static final int MAX_KEEP_ALIVE_PROBES = 127;

        private static final long LARGEST_DEFAULT_UNSENT = 256 << 20;

        private @Nullable MemoryTcp network;
        private AllowList allowed = AllowList.EVERYONE;
        private int maxPerPeer = Integer.MAX_VALUE;
        private int maxUnsent = (int) Math.min(Runtime.getRuntime().maxMemory() / 16, LARGEST_DEFAULT_UNSENT);
        private QueuePairPort device = QueuePairPort.none();
        private @Nullable Executor callbacks;
        private @Nullable SegmentHandler segmentHandler;
        private int revision = MpaFrame.ENHANCED_REVISION;
        private boolean fallback = true;
        private boolean crc = true;
        private boolean markers;
        private Set<Rtr> rtrOffered = Set.of();
        private Set<Rtr> rtrAccepted = Set.of(Rtr.values());
        private boolean strict;
        private int maxPrivateData = PORTABLE_PRIVATE_DATA;
        private int maxSegment = 1400;
        private Duration requestTimeout = Duration.ofSeconds(5);
        private Duration replyTimeout = Duration.ofSeconds(70);
        private Duration decisionTimeout = Duration.ofSeconds(60);
        private Duration closeTimeout = Duration.ofSeconds(5);
        private Duration firstFpduDelay = Duration.ZERO;
        private OptionalInt receiveBuffer = OptionalInt.empty();
        private OptionalInt sendBuffer = OptionalInt.empty();
        private Optional<SocketOptions.KeepAlive> keepAlive = Optional.of(new SocketOptions.KeepAlive(60, 10, 6));

        private Builder() {}

        /** Where queue pairs are programmed; the endpoint owns it. By default {@link QueuePairPort#none()}. */
        public Builder device(QueuePairPort port) {
            device = Objects.requireNonNull(port, "device");
            return this;
        }

        /** Runs the endpoint on that network and its loop, without sockets or a thread. By default on this host's TCP. */
        public Builder network(MemoryTcp tcp) {
            network = Objects.requireNonNull(tcp, "network");
            return this;
        }

        /**
         * Lets the hosts of this network connect; it may be called for several. Any other peer's connection is then reset
         * at once, and counted. By default everyone may connect.
         */
        public Builder allow(InetAddress network, int prefixLength) {
            allowed = allowed.with(network, prefixLength);
            return this;
        }

        /**
         * How many incoming connections one address may hold, pending ones included. Its further requests are rejected,
         * and {@link RequestHandler#onRefused} is told. By default there is no limit.
         */
        public Builder maxPerPeer(int connections) {
            maxPerPeer = Checks.inRange("maxPerPeer", connections, 1, Integer.MAX_VALUE);
            return this;
        }

        /**
         * {@link IwarpConnection#send} refuses a message while this many bytes wait on its connection. Each message counts
         * 256 more than its size, and Read Responses have as much again. By default a sixteenth of the largest heap, and
         * at most 256 MiB. While all connections together hold a quarter of the heap, or this limit if it is more, each
         * may queue only 64 KiB.
         */
        public Builder maxUnsent(int bytes) {
            maxUnsent = Checks.inRange("maxUnsent", bytes, 1, Integer.MAX_VALUE);
            return this;
        }

        /** Where handlers run and futures complete. By default on a pool that grows as they block. */
        public Builder callbacks(Executor executor) {
            callbacks = Objects.requireNonNull(executor, "callbacks");
            return this;
        }

        /** Who gets the segments that arrive. By default they are checked, counted and dropped. */
        public Builder onSegment(SegmentHandler handler) {
            segmentHandler = Objects.requireNonNull(handler, "handler");
            return this;
        }

        /** The MPA revision that we send, and the highest that we take: 1, or 2 (the default). */
        public Builder revision(int number) {
            revision = Checks.inRange("the MPA revision", number, 1, MpaFrame.ENHANCED_REVISION);
            return this;
        }

        /** Whether to try revision 1, once, if a listener closes on revision 2 without a word. Default true. */
        public Builder fallback(boolean on) {
            fallback = on;
            return this;
        }

        /** Whether we ask for CRCs. They are used if either end asks. Default true. */
        public Builder crc(boolean on) {
            crc = on;
            return this;
        }

        /** Whether we ask for markers, which Soft-iWARP refuses. We send them whenever asked. Default false. */
        public Builder markers(boolean on) {
            markers = on;
            return this;
        }

        /**
         * Asks for peer-to-peer mode when connecting, with these ready-to-receive messages on offer. A Read alone is what
         * most peers take. By default none, which is client-server mode.
         */
        public Builder peerToPeer(Rtr... offered) {
            rtrOffered = Set.copyOf(List.of(offered));
            return this;
        }

        /** The ready-to-receive messages that we take from a peer that asks for that mode. By default all. */
        public Builder acceptRtr(Rtr... accepted) {
            Checks.inRange("the number of ready-to-receive messages", accepted.length, 1, Rtr.values().length);
            rtrAccepted = Set.copyOf(List.of(accepted));
            return this;
        }

        /**
         * Whether depths that do not fit the peer's, or a reply in the wrong form, fail the connection. By default they do
         * not: our ORD is lowered to the peer's IRD, and our IRD follows the peer's ORD as far as the device allows.
         */
        public Builder strict(boolean on) {
            strict = on;
            return this;
        }

        /**
         * The most private data that we send, counting the 4 bytes that revision 2 takes: up to 512. The default is 255,
         * the most that Linux takes. We always receive up to 512.
         */
        public Builder maxPrivateData(int bytes) {
            maxPrivateData = Checks.inRange("maxPrivateData", bytes, EnhancedSetup.SIZE, MpaFrame.MAX_PRIVATE_DATA);
            return this;
        }

        /** The longest DDP segment that we send: 128 to 64768 bytes. The default, 1400, fits any Ethernet frame. */
        public Builder maxSegment(int bytes) {
            maxSegment = Checks.inRange("maxSegment", bytes, MIN_SEGMENT, Framing.MAX_ULPDU);
            return this;
        }

        /** How long a client may take for its request, once TCP is up. Default 5 s. */
        public Builder requestTimeout(Duration limit) {
            requestTimeout = Checks.positive("requestTimeout", limit);
            return this;
        }

        /** How long we wait for each of: the TCP connection, the reply, the ready-to-receive exchange. Default 70 s. */
        public Builder replyTimeout(Duration limit) {
            replyTimeout = Checks.positive("replyTimeout", limit);
            return this;
        }

        /** How long the application and the device may take, before the peer is refused. Default 60 s. */
        public Builder decisionTimeout(Duration limit) {
            decisionTimeout = Checks.positive("decisionTimeout", limit);
            return this;
        }

        /** How long a graceful close may take, before the connection is reset. Default 5 s. */
        public Builder closeTimeout(Duration limit) {
            closeTimeout = Checks.positive("closeTimeout", limit);
            return this;
        }

        /** A pause between the reply and our first FPDU, which Soft-iWARP may otherwise overlook. By default none. */
        public Builder firstFpduDelay(Duration pause) {
            firstFpduDelay = pause.isZero() ? pause : Checks.positive("firstFpduDelay", pause);
            return this;
        }

        /** {@code SO_RCVBUF}. By default the kernel tunes it. */
        public Builder receiveBuffer(int bytes) {
            receiveBuffer = OptionalInt.of(Checks.inRange("receiveBuffer", bytes, 1, Integer.MAX_VALUE));
            return this;
        }

        /** {@code SO_SNDBUF}. By default the kernel tunes it. */
        public Builder sendBuffer(int bytes) {
            sendBuffer = OptionalInt.of(Checks.inRange("sendBuffer", bytes, 1, Integer.MAX_VALUE));
            return this;
        }

        /** How TCP finds a dead peer, in times rounded up to seconds. By default: after 60 s, every 10 s, 6 probes. */
        public Builder keepAlive(Duration idle, Duration interval, int probes) {
            keepAlive = Optional.of(new SocketOptions.KeepAlive(
                    seconds("the keep-alive's idle time", idle),
                    seconds("the keep-alive's interval", interval),
                    Checks.inRange("the keep-alive's probe count", probes, 1, MAX_KEEP_ALIVE_PROBES)));
            return this;
        }

        public Builder noKeepAlive() {
            keepAlive = Optional.empty();
            return this;
        }

        private static int seconds(String name, Duration time) {
            Checks.positive(name, time, Duration.ofSeconds(MAX_KEEP_ALIVE_SECONDS));
            return (int) time.minusNanos(1).toSeconds() + 1;
        }

        /**
         * Opens the endpoint, which owns the device from here on. Nothing is sent or bound yet.
         *
         * @throws IllegalStateException if the device throws on {@link QueuePairPort#attach}
         */
        public Endpoint open() {
            int deviceReads =
                    Checks.inRange("the device's maxReads", device.limits().maxReads(), 0, Integer.MAX_VALUE);
            if (!rtrOffered.isEmpty() && revision < MpaFrame.ENHANCED_REVISION) {
                throw new IllegalArgumentException("peer-to-peer mode needs MPA revision 2");
            }
            MpaSettings settings = new MpaSettings(
                    revision,
                    fallback,
                    crc,
                    markers,
                    possible(rtrOffered, deviceReads),
                    possible(rtrAccepted, deviceReads),
                    strict,
                    Math.min(deviceReads, EnhancedSetup.NOT_NEGOTIATED - 1),
                    maxSegment,
                    new MpaSettings.Times(requestTimeout, replyTimeout, decisionTimeout, closeTimeout, firstFpduDelay));
            TcpEngine engine = new TcpEngine(
                    network == null
                            ? new KernelSockets(new SocketOptions(receiveBuffer, sendBuffer, keepAlive))
                            : network.sockets,
                    settings,
                    new TcpEngine.Sizes(maxPrivateData, maxUnsent),
                    new PeerAdmission(allowed, maxPerPeer),
                    device,
                    callbacks,
                    segmentHandler);
            return Stages.onceStarted(engine.attach(device), new IwarpEndpoint(engine));
        }

        private static Set<Rtr> possible(Set<Rtr> kinds, int deviceReads) {
            if (deviceReads == 0 && kinds.equals(Set.of(Rtr.READ))) {
                throw new IllegalArgumentException(
                        "a Read cannot be the ready-to-receive message: the device has none");
            }
            return kinds.stream()
                    .filter(kind -> kind != Rtr.READ || deviceReads > 0)
                    .collect(Collectors.toSet());
        }
    }
}
