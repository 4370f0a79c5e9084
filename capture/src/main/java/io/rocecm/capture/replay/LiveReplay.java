package io.rocecm.capture.replay;

import io.rocecm.api.ConnectionException;
import io.rocecm.api.ConnectionOptions;
import io.rocecm.api.QueuePairPort;
import io.rocecm.api.ServiceAddress;
import io.rocecm.capture.file.CapturedFrame;
import io.rocecm.transport.Transport;
import java.net.InetAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Plays the clients of a capture against one real peer. Each REQ goes out as captured, but with our addresses, GUID, comm id,
 * QPN and PSN; from there our endpoint follows the live replies, and gives up or disconnects when the captured client did.
 * Frames go to the given peer and nowhere else.
 *
 * <p>Make the settings, {@link #add} the capture's frames, then {@link #start} once, all on one thread.
 */
public final class LiveReplay {
    /** The most connections that {@link #limit} allows. */
    public static final int MAX_CONNECTIONS = 100_000;

    /** Null for what the capture or the route decides. */
    record Settings(
            InetAddress peer,
            @Nullable Long serviceId,
            @Nullable InetAddress from,
            boolean paced,
            Duration timeout) {}

    private final InetAddress peer;
    private final List<Script> kept = new ArrayList<>();
    private final Scripts scripts = new Scripts(this::keep);
    private final CompletableFuture<Boolean> stopped = new CompletableFuture<>();
    private @Nullable Long serviceId;
    private @Nullable InetAddress from;
    private boolean paced = true;
    private int limit = 1000;
    private Duration timeout = Duration.ofSeconds(10);

    /** Each request goes to its captured port on this host. */
    public LiveReplay(InetAddress peer) {
        this.peer = requireHost(peer);
    }

    /** Every request goes to this one service. */
    public LiveReplay(ServiceAddress peer) {
        this(peer.host());
        serviceId = peer.serviceId();
    }

    /** Our address. By default the route to the peer decides. */
    public LiveReplay from(InetAddress local) {
        if (!new Ends(requireHost(local), peer).areHosts()) {
            throw new IllegalArgumentException("cannot reach " + ServiceAddress.formatHost(peer) + " from "
                    + ServiceAddress.formatHost(local) + ": one is IPv4 and one IPv6");
        }
        from = local;
        return this;
    }

    /** Whether to keep the captured pace (the default), with pauses cut to 10 s, or to connect and disconnect at once. */
    public LiveReplay paced(boolean asCaptured) {
        paced = asCaptured;
        return this;
    }

    /** Plays only the capture's first connections: 1 to {@link #MAX_CONNECTIONS}, default 1000. */
    public LiveReplay limit(int connections) {
        if (connections < 1 || connections > MAX_CONNECTIONS) {
            throw new IllegalArgumentException(
                    "the number of connections must be 1 to " + MAX_CONNECTIONS + ", not " + connections);
        }
        limit = connections;
        return this;
    }

    /** How long each connection may take to be made, and to be ended. Default 10 s. */
    public LiveReplay timeout(Duration value) {
        timeout = ConnectionOptions.builder().timeout(value).build().timeout().orElseThrow();
        return this;
    }

    /** Takes the capture's next frame, of whatever kind. Nothing is sent yet, and the frame is not kept. */
    public void add(CapturedFrame frame) {
        scripts.add(frame);
    }

    /**
     * Starts to play. The replay owns the transport and the device, and calls {@code results} on the transport's loop, which
     * must not be blocked.
     *
     * @return completes once every connection is closed; with a {@link ConnectionException} if our address cannot be used
     */
    public CompletableFuture<ReplaySummary> start(
            Transport transport, QueuePairPort device, Consumer<ReplayedConnection> results) {
        scripts.finish();
        kept.sort(Comparator.comparingLong(script -> script.number));
        Tally tally = new Tally(results);
        LiveRun run = new LiveRun(new Settings(peer, serviceId, from, paced, timeout), transport, device, tally);
        return run.play(kept, stopped).thenApply(done -> tally.summary(scripts));
    }

    /** Starts no more connections, and closes those that are open within a few seconds. From any thread. */
    public void stop() {
        stopped.complete(true);
    }

    private void keep(List<Script> linked) {
        linked.stream().filter(script -> script.number <= limit).forEach(kept::add);
    }

    private static InetAddress requireHost(InetAddress address) {
        if (!new Ends(address, address).areHosts()) {
            throw new IllegalArgumentException(ServiceAddress.formatHost(address) + " is not the address of one host");
        }
        return address;
    }
}
