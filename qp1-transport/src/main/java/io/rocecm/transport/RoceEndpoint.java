package io.rocecm.transport;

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
import io.rocecm.fsm.RequestData;
import io.rocecm.fsm.Settings;
import io.rocecm.transport.endpoint.BlockRandom;
import io.rocecm.transport.endpoint.Engine;
import io.rocecm.transport.endpoint.LocalIdentity;
import io.rocecm.transport.journal.Journal;
import io.rocecm.transport.journal.JournaledPort;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/**
 * A RoCEv2 connection manager on one transport and one device.
 *
 * <pre>{@code
 * try (Endpoint endpoint = RoceEndpoint.builder(UdpTransport.open()).device(device).open()) {
 *     Connection connection = endpoint.connect(ServiceAddress.parse("192.0.2.11:7471")).get();
 * }
 * }</pre>
 *
 * <p>The transport's thread keeps the JVM alive until the endpoint is closed. {@link Endpoint} has the rules for threads.
 */
public final class RoceEndpoint implements Endpoint {
    private static final Limits LIMITS = new Limits(56, 196, 148);

    private final Engine engine;
    private final Loop loop;
    private final int deviceMtu;

    private RoceEndpoint(Engine engine, Loop loop, int deviceMtu) {
        this.engine = engine;
        this.loop = loop;
        this.deviceMtu = deviceMtu;
    }

    /** An endpoint with the default settings and no device. It owns the transport. */
    public static Endpoint open(Transport transport) {
        return builder(transport).open();
    }

    /** Starts the settings of an endpoint that will own this transport. */
    public static Builder builder(Transport transport) {
        return new Builder(transport);
    }

    @Override
    public Listener listen(ServiceAddress address, int backlog, RequestHandler handler) throws IOException {
        Checks.inRange("backlog", backlog, 1, Integer.MAX_VALUE);
        Checks.inRange("port", address.port().orElse(1), 1, 0xFFFF);
        return engine.listen(address, backlog, handler);
    }

    @Override
    public CompletableFuture<Connection> connect(ServiceAddress peer, ConnectionOptions options) {
        checkConnect(peer, options);
        return engine.connect(peer, options);
    }

    private void checkConnect(ServiceAddress peer, ConnectionOptions options) {
        Checks.fits(options.privateData(), RequestData.capacity(peer.serviceId()), "a RoCE request");
        Checks.inRange("MTU", options.mtu().orElse(deviceMtu), 256, deviceMtu);
        Checks.inRange("port", peer.port().orElse(1), 1, 0xFFFF);
        Checks.canConnect(options.from().orElse(peer.host()), peer);
    }

    @Override
    public Limits limits() {
        return LIMITS;
    }

    @Override
    public List<Connection> connections() {
        return engine.core().connections();
    }

    @Override
    public SortedMap<String, Long> counters() {
        SortedMap<String, Long> counts = new TreeMap<>(engine.counters().snapshot());
        engine.journal().ifPresent(journal -> counts.put("journal.failed-writes", journal.failedWrites()));
        return Collections.unmodifiableSortedMap(counts);
    }

    @Override
    public CompletableFuture<Void> closeAsync() {
        return engine.core().closeAsync();
    }

    @Override
    public void close() {
        loop.await(closeAsync());
    }

    @Override
    public void detach() {
        loop.await(engine.journal().isPresent() ? engine.core().detachAsync() : closeAsync());
    }

    /** An endpoint's settings. Each setter throws {@link IllegalArgumentException} for a value outside its range. */
    public static final class Builder {
        private final Transport transport;
        private QueuePairPort device = QueuePairPort.none();
        private @Nullable Executor callbacks;
        private @Nullable RandomGenerator random;
        private OptionalLong caGuid = OptionalLong.empty();
        private OptionalInt mtu = OptionalInt.empty();
        private Duration maxWait = Duration.ofSeconds(8);
        private Duration maxTimewait = Duration.ofSeconds(4);
        private Duration maxMraWait = Duration.ofSeconds(70);
        private Duration decisionTimeout = Duration.ofSeconds(60);
        private int maxInFlight = 64;
        private OptionalInt maxHalfOpenPerAddress = OptionalInt.empty();
        private Duration keepAlive = Duration.ZERO;
        private AllowList allowed = AllowList.EVERYONE;
        private int maxPerPeer = Integer.MAX_VALUE;
        private @Nullable Path journal;
        private Consumer<Connection> onAdopted = connection -> {};

        private Builder(Transport transport) {
            this.transport = Objects.requireNonNull(transport, "transport");
        }

        /** Where queue pairs are programmed; the endpoint owns it. By default {@link QueuePairPort#none()}. */
        public Builder device(QueuePairPort port) {
            device = Objects.requireNonNull(port, "device");
            return this;
        }

        /**
         * Where handlers run and futures complete. By default on the loop's {@linkplain Loop#workers workers},
         * where one connection's come in order. {@code Runnable::run} is the fastest, but then no callback may block.
         */
        public Builder callbacks(Executor executor) {
            callbacks = Objects.requireNonNull(executor, "callbacks");
            return this;
        }

        /** The source of comm ids and PSNs. The default is unpredictable; a seeded one is for simulations. */
        public Builder random(RandomGenerator generator) {
            random = Objects.requireNonNull(generator, "random");
            return this;
        }

        /**
         * Our CA GUID. By default it comes from the MAC, or from the address on a link without one. Linux tells
         * connections apart by GUID and QPN alone, so endpoints that share a MAC need a GUID each, or separate QPNs.
         */
        public Builder caGuid(long guid) {
            caGuid = OptionalLong.of(guid);
            return this;
        }

        /** The path MTU that we ask for, and the largest that we accept. By default the most that link and device take. */
        public Builder mtu(int bytes) {
            mtu = OptionalInt.of(Checks.mtu(bytes));
            return this;
        }

        /** Caps one wait that a peer dictates, and the wait for a free queue pair. Default 8 s. */
        public Builder maxWait(Duration cap) {
            maxWait = Checks.positive("maxWait", cap);
            return this;
        }

        /** Caps TIMEWAIT. Default 4 s. */
        public Builder maxTimewait(Duration cap) {
            maxTimewait = Checks.positive("maxTimewait", cap);
            return this;
        }

        /** Caps the wait that a peer asks for with an MRA. Default 70 s. */
        public Builder maxMraWait(Duration cap) {
            maxMraWait = Checks.positive("maxMraWait", cap);
            return this;
        }

        /** How long after our MRA the application and the device may take, before the peer is refused. Default 60 s. */
        public Builder decisionTimeout(Duration limit) {
            decisionTimeout = Checks.positive("decisionTimeout", limit);
            return this;
        }

        /** How many of our REQs and DREQs may be on their way to one peer at once; the others wait their turn. Default 64. */
        public Builder maxInFlight(int count) {
            maxInFlight = Checks.inRange("maxInFlight", count, 1, Integer.MAX_VALUE);
            return this;
        }

        /**
         * How many unfinished handshakes one address may have; its further requests get no answer until it tries again.
         * By default half the device's queue pairs, but at least 128 and at most 512. Keep it below the backlog and the
         * number of queue pairs, and no single host can lock others out.
         */
        public Builder maxHalfOpenPerAddress(int count) {
            maxHalfOpenPerAddress =
                    OptionalInt.of(Checks.inRange("maxHalfOpenPerAddress", count, 1, Integer.MAX_VALUE));
            return this;
        }

        /**
         * Probes a peer after this much silence, and ends the connection as unreachable if it answers none of
         * six probes. They take as long again, and at least 3 s. Off by default.
         */
        public Builder keepAlive(Duration idle) {
            keepAlive = Checks.positive("keepAlive", idle);
            return this;
        }

        /** Lets this network connect, and with the first call nobody else. Call it once for each network. */
        public Builder allow(InetAddress network, int prefixLength) {
            allowed = allowed.with(network, prefixLength);
            return this;
        }

        /** How many connections one address may have made to us, unfinished ones included. By default there is no limit. */
        public Builder maxPerPeer(int count) {
            maxPerPeer = Checks.inRange("maxPerPeer", count, 1, Integer.MAX_VALUE);
            return this;
        }

        /**
         * Keeps the connections in this file, which is made if need be, so that they outlive the process. On opening, the endpoint
         * adopts each one there whose queue pair is still live, and disconnects the others.
         */
        public Builder journal(Path file) {
            journal = Objects.requireNonNull(file, "journal");
            return this;
        }

        /** Is given each adopted connection, as a callback. They are all in {@link Endpoint#connections()} when {@link #open} returns. */
        public Builder onAdopted(Consumer<Connection> handler) {
            onAdopted = Objects.requireNonNull(handler, "onAdopted");
            return this;
        }

        /**
         * Opens the endpoint, which owns the transport and the device from here on. Without a journal nothing is sent or bound yet. A
         * transport serves one endpoint, so call this once.
         *
         * @throws IllegalArgumentException if the settings do not fit the device's limits; the caller still owns both
         * @throws UncheckedIOException if the journal cannot be used; it is then as it was, and the caller still owns both
         * @throws IllegalStateException if the device or the transport fails to start; both are then closed, and with a journal
         *     every queue pair is left running
         */
        public Endpoint open() {
            QueuePairPort.Limits limits = device.limits();
            int deviceMtu = Checks.mtu("the device's maxMtu", limits.maxMtu());
            Checks.inRange("MTU", mtu.orElse(deviceMtu), 256, deviceMtu);
            int maxReads = Checks.inRange("the device's maxReads", limits.maxReads(), 0, Integer.MAX_VALUE);

            RandomGenerator secure = new BlockRandom();
            Engine engine = new Engine(
                    transport,
                    journal == null ? device : journaled(journal),
                    new Settings(
                            maxWait,
                            maxTimewait,
                            maxMraWait,
                            decisionTimeout,
                            maxInFlight,
                            maxHalfOpenPerAddress.orElse(Math.max(128, Math.min(limits.queuePairs() / 2, 512))),
                            maxReads,
                            Math.max((int) ((limits.queuePairs() + 1L) / 2), 1),
                            keepAlive,
                            allowed,
                            maxPerPeer,
                            secure.nextLong()),
                    new LocalIdentity(caGuid, mtu, deviceMtu),
                    random == null ? secure : random,
                    callbacks);
            return start(new RoceEndpoint(engine, transport.loop(), deviceMtu));
        }

        private QueuePairPort journaled(Path file) {
            try {
                return new JournaledPort(device, Journal.open(file, device.identity(), transport.loop()));
            } catch (IOException e) {
                throw new UncheckedIOException(Stages.describe(e), e);
            }
        }

        private Endpoint start(RoceEndpoint endpoint) {
            CompletableFuture<Void> started = endpoint.engine.start(onAdopted);
            endpoint.loop.await(started);
            if (!started.isDone()) {
                endpoint.engine.journal().ifPresent(Journal::close);
                throw new IllegalStateException("the transport's loop is closed");
            }
            return Stages.onceStarted(started, endpoint);
        }
    }
}
