package io.rocecm.host;

import io.rocecm.api.Connection;
import io.rocecm.api.Endpoint;
import io.rocecm.api.QueuePairPort;
import io.rocecm.ernic.MemoryRegion;
import io.rocecm.iwarp.IwarpEndpoint;
import io.rocecm.transport.RoceEndpoint;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** An endpoint that is assembled from settings, with the transport, the device and the recording that it owns. */
public final class HostedEndpoint implements AutoCloseable {
    private static final String UNCONFIRMED = "unconfirmed.dreq";
    private static final String FAILED_WRITES = "journal.failed-writes";
    private static final int KEEP_ALIVE_PROBES = 6;

    private final Endpoint endpoint;
    private final @Nullable RoceAssembly parts;
    private final Recording recording;
    private final Operator operator;
    private boolean keeping;
    private long unconfirmedAtClose;

    HostedEndpoint(Endpoint endpoint, @Nullable RoceAssembly parts, Recording recording, Operator operator) {
        this.operator = operator;
        this.endpoint = endpoint;
        this.parts = parts;
        this.recording = recording;
    }

    /** If this throws, nothing is left open, live queue pairs run on, and the file of an earlier recording is as it was. */
    public static HostedEndpoint open(EndpointSettings settings, HostSurroundings surroundings) throws IOException {
        return open(settings, surroundings, Fittings.NONE);
    }

    public static HostedEndpoint open(EndpointSettings settings, HostSurroundings surroundings, Fittings fittings)
            throws IOException {
        return settings.protocol() instanceof RoceSettings roce
                ? openRoce(settings, roce, surroundings, fittings)
                : openIwarp(settings, (IwarpSettings) settings.protocol(), surroundings, fittings);
    }

    private static HostedEndpoint openRoce(
            EndpointSettings settings, RoceSettings roce, HostSurroundings surroundings, Fittings fittings)
            throws IOException {
        Recording recording = Recording.live(roce.recording(), surroundings.operator());
        RoceAssembly parts = new RoceAssembly(roce, surroundings, fittings);
        try {
            RoceEndpoint.Builder builder = parts.open(
                            wire -> fittings.around(recording.tap(wire, surroundings.clock())))
                    .callbacks(surroundings.callbacks());
            roce.applyTo(builder);
            settings.peers().applyTo(builder::allow, builder::maxPerPeer);
            surroundings.network().random().ifPresent(builder::random);
            Optional.ofNullable(settings.keepAlive())
                    .filter(idle -> !idle.isZero())
                    .ifPresent(builder::keepAlive);
            HostedEndpoint hosted = new HostedEndpoint(
                    start(builder.onAdopted(fittings::adopted)), parts, recording, surroundings.operator());
            hosted.keeping = roce.state() != null && roce.state().keepOnExit();
            return hosted;
        } catch (IOException | RuntimeException e) {
            parts.abandon();
            recording.spare();
            recording.close();
            throw e;
        }
    }

    /** A journal or a device that refuses the start is the operator's business, and no fault of ours. */
    private static Endpoint start(RoceEndpoint.Builder builder) throws IOException {
        try {
            return builder.open();
        } catch (UncheckedIOException e) {
            throw e.getCause();
        } catch (IllegalStateException e) {
            throw new IOException(e.getMessage(), e);
        }
    }

    private static HostedEndpoint openIwarp(
            EndpointSettings settings, IwarpSettings iwarp, HostSurroundings surroundings, Fittings fittings) {
        IwarpEndpoint.Builder builder = IwarpEndpoint.builder()
                .device(fittings.around(QueuePairPort.none()))
                .callbacks(surroundings.callbacks());
        iwarp.applyTo(builder);
        settings.peers().applyTo(builder::allow, builder::maxPerPeer);
        Duration idle = settings.keepAlive();
        if (idle != null && idle.isZero()) {
            builder.noKeepAlive();
        } else if (idle != null) {
            // The probes then take about as long again, as with the defaults.
            builder.keepAlive(idle, idle.dividedBy(KEEP_ALIVE_PROBES), KEEP_ALIVE_PROBES);
        }
        return new HostedEndpoint(builder.open(), null, Recording.NONE, surroundings.operator());
    }

    public Endpoint endpoint() {
        return endpoint;
    }

    public Recording recording() {
        return recording;
    }

    /** Memory that the peers of one protection domain may READ and WRITE. It needs an ERNIC with DMA memory. */
    public MemoryRegion offer(int bytes, int protectionDomain) {
        try {
            return Objects.requireNonNull(parts)
                    .ernic()
                    .register(bytes, MemoryRegion.Access.REMOTE_READ_WRITE, protectionDomain);
        } catch (IllegalStateException noRoom) {
            throw new IllegalArgumentException(noRoom.getMessage(), noRoom);
        }
    }

    /** Sends each of the connection's SENDs back, until it ends. It needs the model. */
    public void echo(Connection connection) {
        new Echo(connection, Objects.requireNonNull(parts).model(), operator::warn).awaitMessage();
    }

    /** The endpoint's counters, and the model's drops as {@code model.dropped.REASON}. */
    public SortedMap<String, Long> counters() {
        SortedMap<String, Long> all = new TreeMap<>(endpoint.counters());
        if (parts != null) {
            parts.modelDrops().forEach((reason, count) -> all.put("model.dropped." + reason, count));
        }
        return all;
    }

    /** How many of the disconnections that {@link #close} began were not confirmed by their peers. */
    public long unconfirmedAtClose() {
        return unconfirmedAtClose;
    }

    /** For a program that could not start after all: {@link #close} will leave a journal's connections up. */
    public void startFailed() {
        keeping = true;
        recording.spare();
    }

    /** Disconnects every peer that is not to be kept, and completes the recording. */
    @Override
    public void close() {
        long before = unconfirmed();
        if (keeping) {
            endpoint.detach();
        } else {
            endpoint.close();
        }
        if (endpoint.counters().getOrDefault(FAILED_WRITES, 0L) > 0) {
            operator.writeHasFailed();
        }
        unconfirmedAtClose += unconfirmed() - before;
        if (parts != null) {
            parts.finish();
        }
        recording.close();
    }

    private long unconfirmed() {
        return endpoint.counters().getOrDefault(UNCONFIRMED, 0L);
    }
}
