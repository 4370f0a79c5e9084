package io.rocecm.capture.replay;

import io.rocecm.api.Connection;
import io.rocecm.api.ConnectionException;
import io.rocecm.api.ConnectionOptions;
import io.rocecm.api.EndReason;
import io.rocecm.api.Ending;
import io.rocecm.api.Endpoint;
import io.rocecm.api.PrivateData;
import io.rocecm.api.QueuePairPort;
import io.rocecm.api.ServiceAddress;
import io.rocecm.codec.cm.MessageType;
import io.rocecm.transport.Loop;
import io.rocecm.transport.RoceEndpoint;
import io.rocecm.transport.Transport;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One run of a {@link LiveReplay}. Confined to the transport's loop. */
@SuppressWarnings("FutureReturnValueIgnored") // Outcomes arrive through the callbacks.
final class LiveRun implements LentPort.Watcher {
    /** More handshakes at once overflow a peer's receive buffer. */
    private static final int MAX_IN_FLIGHT = 64;

    /** How much later than in the capture a server may disconnect, before we do. */
    private static final Duration GRACE = Duration.ofSeconds(1);

    private final LiveReplay.Settings settings;
    private final Loop loop;
    private final LiveWire wire;
    private final Endpoint endpoint;
    private final Consumer<ReplayedConnection> results;
    private final IdentityHashMap<ConnectionOptions, LiveClient> byOptions = new IdentityHashMap<>();
    private final Set<LiveClient> inFlight = new HashSet<>();
    private final Queue<Script> due = new ArrayDeque<>();
    private final CompletableFuture<Boolean> done = new CompletableFuture<>();
    private Timeline timeline = new Timeline(List.of());
    private @Nullable ConnectionException failure;
    private int unfinished;
    private boolean closing;

    LiveRun(
            LiveReplay.Settings settings,
            Transport transport,
            QueuePairPort device,
            Consumer<ReplayedConnection> results) {
        this.settings = settings;
        this.results = results;
        loop = transport.loop();
        loop.runOrExecute(() -> device.attach(loop));
        wire = new LiveWire(transport, settings.peer(), device::close);
        endpoint = RoceEndpoint.builder(wire)
                .device(new LentPort(device, this))
                .callbacks(Runnable::run)
                .open();
    }

    CompletableFuture<Boolean> play(List<Script> scripts, CompletableFuture<?> stop) {
        loop.execute(() -> {
            List<Script> playable = new ArrayList<>();
            for (Script script : scripts) {
                obstacle(script)
                        .ifPresentOrElse(why -> results.accept(script.skipped(why)), () -> playable.add(script));
            }
            timeline = new Timeline(playable);
            unfinished = playable.size();
            for (Script script : playable) {
                loop.schedule(settings.paced() ? timeline.at(script.opening()) : Duration.ZERO, () -> {
                    due.add(script);
                    startDue();
                });
            }
            if (playable.isEmpty() || stop.isDone()) {
                close();
            }
        });
        stop.thenRun(() -> loop.execute(this::close));
        return done;
    }

    private static Optional<Remark> obstacle(Script script) {
        Message request = script.opening();
        return request.is(MessageType.SIDR_REQ)
                ? Optional.of(Remark.of(Remark.Kind.DELIBERATE, request, Deliberate.NO_SIDR_CLIENT))
                : script.obstacle();
    }

    private void startDue() {
        while (!closing && inFlight.size() < MAX_IN_FLIGHT && !due.isEmpty()) {
            connect(new LiveClient(due.remove()));
        }
    }

    private void connect(LiveClient client) {
        ConnectionOptions.Builder builder = Choices.toConnect(client.req).timeout(settings.timeout());
        if (settings.from() != null) {
            builder.from(settings.from());
        }
        long serviceId = Objects.requireNonNullElse(settings.serviceId(), client.req.serviceId());
        // A raw service id leaves 36 bytes more for data than a port does, and they are mostly zeros.
        ConnectionOptions options = builder.privateData(
                        PrivateData.of(Choices.applicationData(client.req)).withoutTrailingZeros())
                .build();
        CompletableFuture<Connection> attempt;
        try {
            attempt = endpoint.connect(new ServiceAddress(settings.peer(), serviceId), options);
        } catch (IllegalArgumentException e) {
            finish(
                    client,
                    client.script.skipped(Remark.of(
                            Remark.Kind.NOTE,
                            client.script.opening(),
                            "This REQ cannot be sent: " + e.getMessage() + ".")));
            return;
        }
        byOptions.put(options, client);
        inFlight.add(client);
        long started = loop.nanoTime();
        client.givesUp()
                .ifPresent(rej -> loop.schedule(sinceRequest(client, timeline.at(rej)), () -> attempt.cancel(false)));
        attempt.whenComplete((connection, fault) -> {
            byOptions.remove(options);
            if (connection != null) {
                onEstablished(client, connection, Duration.ofNanos(loop.nanoTime() - started));
            } else if (fault instanceof ConnectionException typed && typed.reason() == EndReason.ADDRESS_UNAVAILABLE) {
                failure = typed;
                close();
            } else {
                finish(
                        client,
                        client.failed(
                                fault instanceof ConnectionException typed
                                        ? typed.ending()
                                        : Ending.of(EndReason.CANCELLED, "gave up, as the captured client did")));
            }
        });
    }

    private void onEstablished(LiveClient client, Connection connection, Duration taken) {
        connection.ended().thenAccept(ending -> finish(client, client.ended(connection, ending)));
        Duration hold = Duration.ZERO;
        if (settings.paced()) {
            Duration end = client.script.messages.stream()
                    .filter(message -> message.is(MessageType.DREQ, MessageType.REJ))
                    .findFirst()
                    .map(last -> timeline.at(last)
                            .plus(last.is(MessageType.DREQ) && last.sender() == Role.SERVER ? GRACE : Duration.ZERO))
                    .orElse(timeline.end());
            hold = sinceRequest(client, end).minus(taken);
            inFlight.remove(client);
            startDue();
        }
        loop.schedule(hold.isNegative() ? Duration.ZERO : hold, () -> {
            connection.close();
            loop.schedule(
                    settings.timeout(),
                    () -> finish(
                            client,
                            client.ended(
                                    connection,
                                    Ending.of(EndReason.DISCONNECTED, "disconnected; the peer did not confirm"))));
        });
    }

    private Duration sinceRequest(LiveClient client, Duration time) {
        return time.minus(timeline.at(client.script.opening()));
    }

    private void finish(LiveClient client, ReplayedConnection result) {
        if (client.reported || failure != null) {
            return;
        }
        client.reported = true;
        inFlight.remove(client);
        results.accept(result);
        if (--unfinished == 0) {
            close();
        } else {
            loop.execute(this::startDue);
        }
    }

    private void close() {
        if (!closing) {
            closing = true;
            endpoint.closeAsync().thenRun(() -> {
                if (failure == null) {
                    done.complete(true);
                } else {
                    done.completeExceptionally(failure);
                }
            });
        }
    }

    @Override
    public CompletionStage<?> reserved(ConnectionOptions options, int qpn) {
        wire.expect(qpn, Objects.requireNonNull(byOptions.get(options)));
        return CompletableFuture.completedStage(true);
    }
}
