package io.rocecm.testkit.sim;

import io.rocecm.api.Connection;
import io.rocecm.api.ConnectionException;
import io.rocecm.api.ConnectionOptions;
import io.rocecm.api.ConnectionRequest;
import io.rocecm.api.EndReason;
import io.rocecm.api.Ending;
import io.rocecm.api.Endpoint;
import io.rocecm.api.Listener;
import io.rocecm.api.PrivateData;
import io.rocecm.api.QueuePair;
import io.rocecm.api.Scheduler;
import io.rocecm.api.ServiceAddress;
import io.rocecm.codec.Mac;
import io.rocecm.codec.frame.Bth;
import io.rocecm.codec.frame.Frame;
import io.rocecm.codec.frame.Opcode;
import io.rocecm.ernic.ErnicOptions;
import io.rocecm.transport.MemoryNetwork;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Connects, answers and disconnects at random, and checks all that the endpoint tells it. */
@SuppressWarnings("FutureReturnValueIgnored") // Each future is watched through expect.
final class Application {
    static final int PORT = 7471;

    private final World world;
    private final SimulatedHost host;
    private final Endpoint endpoint;
    private final Scheduler loop;
    private final Consumer<Frame> dataPath;
    private final int backlog;
    private final Map<Object, Supplier<String>> awaited = new LinkedHashMap<>();
    private final Set<QueuePair> over = new HashSet<>();
    private @Nullable Listener listener;
    private boolean closing;

    Application(World world, SimulatedHost host, Endpoint endpoint, Scheduler loop, Consumer<Frame> dataPath) {
        this.world = world;
        this.host = host;
        this.endpoint = endpoint;
        this.loop = loop;
        this.dataPath = dataPath;
        backlog = world.oneOf(List.of(1, 4, Endpoint.DEFAULT_BACKLOG));
        listen();
    }

    boolean isWaiting() {
        return !awaited.isEmpty();
    }

    void closing() {
        closing = true;
    }

    void stopListeningForAWhile() {
        if (listener != null) {
            listener.close();
            listener = null;
            loop.schedule(world.millis(1, 500), this::listen);
        }
    }

    private void listen() {
        try {
            listener = closing ? null : endpoint.listen(ServiceAddress.wildcard(PORT), backlog, this::onRequest);
        } catch (IOException e) {
            world.require(host.deviceIsDead(), () -> host + " cannot listen: " + e);
        }
    }

    /** Each request carries a tag, never 0, and each answer must bring it back. */
    void connect(InetAddress peer, long tag) {
        ConnectionOptions options = options(tag)
                .mtu(world.strikes(Fault.OVERSIZED_MTU) ? 4096 : world.oneOf(List.of(256, 512, 1024)))
                .trafficClass(world.random.nextInt(256))
                .retryCount(world.random.nextInt(8))
                .ackTimeout(world.millis(0.1, 600))
                .responseTimeout(world.millis(4, 4300))
                .cmRetries(world.random.nextInt(16))
                .build();
        ServiceAddress service = ServiceAddress.of(peer, world.strikes(Fault.WRONG_PORT) ? PORT + 1 : PORT);
        expect(
                mayCancel(endpoint.connect(service, options)),
                () -> "the outcome of request " + tag,
                (made, failure) -> {
                    if (made != null) {
                        world.count("client.established", 1);
                        requireTag(made.privateData(), tag);
                        established(made);
                    } else if (failure instanceof ConnectionException refused) {
                        world.count("client", refused.reason());
                        if (refused.ending()
                                        .privateData()
                                        .withoutTrailingZeros()
                                        .size()
                                > 0) {
                            requireTag(refused.ending().privateData(), tag);
                        }
                    } else {
                        world.count("client", EndReason.CANCELLED);
                        world.require(failure instanceof CancellationException, () -> "connect failed with " + failure);
                    }
                });
    }

    private void onRequest(ConnectionRequest request) {
        long tag = tag(request.privateData());
        if (tag == 0) {
            // The episode's own probe, which closes its connections itself.
            request.accept();
            return;
        }
        CompletableFuture<Ending> ended = request.ended();
        expect(ended, () -> "the end of " + request, (ending, failure) -> {});
        if (world.strikes(Fault.THROWING_HANDLER)) {
            if (world.random.nextBoolean()) {
                decide(request, tag, ended);
            }
            throw new InjectedFailure();
        } else if (world.strikes(Fault.SLOW_DECISION)) {
            loop.schedule(world.millis(0.1, 10_000), () -> decide(request, tag, ended));
        } else if (!world.strikes(Fault.NO_DECISION)) {
            decide(request, tag, ended);
        }
    }

    private void decide(ConnectionRequest request, long tag, CompletableFuture<Ending> ended) {
        if (world.strikes(Fault.REJECTION)) {
            request.reject(data(tag));
            return;
        }
        CompletableFuture<Connection> outcome = request.accept(options(tag).build());
        // An outcome that came before the decision is read late, but it is never a connection that is still to come.
        boolean late = outcome.isDone();
        expect(mayCancel(outcome), () -> "the outcome of " + request, (made, failure) -> {
            world.require(
                    late || outcome.isCancelled() || !ended.isDone(), () -> request + " ended before its outcome came");
            if (made != null) {
                world.count("server.established", 1);
                established(made);
            }
        });
    }

    boolean hasSeenEnd(QueuePair queuePair) {
        return over.contains(queuePair);
    }

    void established(Connection connection) {
        Optional<Lease> lease = world.ledger.established(connection);
        if (connection.isEstablished() && world.random.nextInt(4) == 0) {
            dataPath.accept(firstPacket(connection));
        }
        // Both ends leave in the end, since either may be the only one that thinks it is connected.
        Duration stay = world.random.nextInt(4) == 0 ? world.millis(1000, 20_000) : world.millis(0.05, 3000);
        Scheduler.Timer hold = loop.schedule(stay, connection::close);
        expect(connection.ended(), () -> "the end of " + connection, (ending, failure) -> {
            hold.cancel();
            over.add(connection.queuePair());
            world.require(ending != null && !connection.isEstablished(), () -> connection + " outlives its end");
            world.require(
                    closing || lease.stream().allMatch(own -> own.phase().compareTo(Lease.Phase.STOPPED) >= 0),
                    () -> connection + " ended before its queue pair had stopped");
            if (ending != null) {
                world.count("ended", ending.reason());
            }
        });
    }

    /** Data lets a server do without a lost RTU. */
    private static Frame firstPacket(Connection connection) {
        InetAddress from = connection.local().host();
        InetAddress to = connection.peer().host();
        Bth header = Bth.builder()
                .opcode(Opcode.RC_SEND_ONLY.code())
                .destinationQp(connection.queuePair().remoteQpn())
                .psn(connection.queuePair().sendPsn())
                .build();
        return Frame.builder()
                .ethernet(
                        Mac.of(MemoryNetwork.macOf(from).bits()),
                        Mac.of(MemoryNetwork.macOf(to).bits()))
                .addresses(from, to)
                .bth(header)
                .payload(new byte[Integer.BYTES])
                .build();
    }

    private ConnectionOptions.Builder options(long tag) {
        ErnicOptions.Builder device = ErnicOptions.builder().stepTimeout(world.millis(500, 8000));
        deviceStep().ifPresent(device::beforeEnable);
        deviceStep().ifPresent(device::beforeTeardown);
        ConnectionOptions.Builder options = ConnectionOptions.builder()
                .privateData(data(tag))
                .maxReadsOut(world.random.nextInt(32))
                .maxReadsIn(world.random.nextInt(32))
                .rnrRetryCount(world.random.nextInt(8))
                .deviceOptions(device.build());
        return world.strikes(Fault.TIME_LIMIT) ? options.timeout(world.millis(0.01, 2000)) : options;
    }

    /** Any step is slow, because the driver's executor is. */
    private Optional<ErnicOptions.Step> deviceStep() {
        if (world.strikes(Fault.FAILING_DEVICE_STEP)) {
            return Optional.of(queuePair -> {
                throw new InjectedFailure();
            });
        }
        return world.strikes(Fault.SLOW_DEVICE_STEP) ? Optional.of(queuePair -> {}) : Optional.empty();
    }

    private CompletableFuture<Connection> mayCancel(CompletableFuture<Connection> outcome) {
        if (world.strikes(Fault.CANCELLATION)) {
            loop.schedule(world.millis(0.001, 200), () -> outcome.cancel(false));
        }
        return outcome;
    }

    private <T> void expect(
            CompletableFuture<T> future, Supplier<String> name, BiConsumer<@Nullable T, @Nullable Throwable> then) {
        Object ticket = new Object();
        awaited.put(ticket, name);
        future.whenComplete((value, failure) -> {
            // An exception here would vanish into the future, and leaves the entry in place.
            then.accept(value, failure);
            awaited.remove(ticket);
        });
    }

    private void requireTag(PrivateData answer, long tag) {
        world.require(tag(answer) == tag, () -> "request " + tag + " got the answer to request " + tag(answer));
    }

    private static PrivateData data(long tag) {
        return PrivateData.of(ByteBuffer.allocate(Long.BYTES).putLong(tag).array());
    }

    private static long tag(PrivateData data) {
        return ByteBuffer.wrap(data.toBytes()).getLong();
    }

    @Override
    public String toString() {
        return "its application awaits "
                + awaited.values().stream().map(Supplier::get).toList();
    }
}
