package io.rocecm.host.daemon;

import io.rocecm.api.Endpoint;
import io.rocecm.api.Scheduler;
import io.rocecm.host.HostedEndpoint;
import io.rocecm.host.evidence.CaptureFolder;
import java.time.InstantSource;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** What all clients share. Confined to the loop. */
final class ClientHub {
    final DaemonSettings settings;
    final HostedEndpoint host;
    final Endpoint endpoint;
    final ServedQueuePairs queuePairs;
    final OwnRefusals refusals;
    final @Nullable CaptureFolder captures;
    final Scheduler loop;
    final InstantSource clock;
    final Failures failures = new Failures();
    final Absentees absentees = new Absentees();
    final Set<Client> clients = new LinkedHashSet<>();
    /** Every request, attempt and connection that has not ended, oldest first. */
    final Map<Long, ServedConnection> connections = new LinkedHashMap<>();

    private final List<Observer> observers;
    private long lastConnection;
    private long lastClient;

    ClientHub(
            DaemonSettings settings,
            HostedEndpoint host,
            ServedQueuePairs queuePairs,
            OwnRefusals refusals,
            @Nullable CaptureFolder captures,
            InstantSource clock,
            List<Observer> observers) {
        this.settings = settings;
        this.host = host;
        this.queuePairs = queuePairs;
        this.refusals = refusals;
        this.captures = captures;
        this.clock = clock;
        this.observers = observers;
        endpoint = host.endpoint();
        loop = queuePairs.loop();
    }

    /** The endpoint has numbers too, but does not tell that of an attempt to connect. */
    long add(ServedConnection connection) {
        connections.put(++lastConnection, connection);
        return lastConnection;
    }

    long nextClient() {
        return ++lastClient;
    }

    void tell(Consumer<Observer> news) {
        observers.forEach(news);
    }
}
