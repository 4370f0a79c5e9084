package io.rocecm.capture.replay;

import io.rocecm.api.MacAddress;
import io.rocecm.api.QueuePairPort;
import io.rocecm.api.Route;
import io.rocecm.capture.file.CapturedFrame;
import io.rocecm.codec.cm.MessageType;
import io.rocecm.codec.cm.Req;
import io.rocecm.codec.cm.ServiceId;
import io.rocecm.transport.SimulatedLoop;
import java.net.InetAddress;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * Lets our endpoint, on a simulated clock, take the place of one end of each captured connection, and reports where it
 * answers otherwise. It opens no socket and starts no thread, and the same capture always gives the same results.
 *
 * <pre>{@code
 * try (CaptureReader reader = CaptureReader.open(path);
 *         OfflineReplay replay = new OfflineReplay(Role.SERVER, System.out::println)) {
 *     while (reader.next()) {
 *         replay.add(reader.frame());
 *     }
 *     ReplaySummary summary = replay.finish();
 * }
 * }</pre>
 *
 * <p>Results come on the caller's thread, some time after each connection has ended. Not thread-safe.
 */
public final class OfflineReplay implements AutoCloseable {
    private static final int MAX_DEVICES = 16;

    private record Owner(InetAddress address, MacAddress mac) {}

    private record Machine(SimulatedLoop loop, QueuePairPort device) {}

    private final Role role;
    private final Supplier<QueuePairPort> devices;
    private final Tally tally;
    private final Scripts scripts = new Scripts(this::replay);
    private final Map<Owner, Machine> machines = new LinkedHashMap<>(MAX_DEVICES, 0.75f, true);

    /** A replay that programs no device. */
    public OfflineReplay(Role role, Consumer<ReplayedConnection> results) {
        this(role, QueuePairPort::none, results);
    }

    /**
     * @param devices gives a new device for each captured host that we stand in for. The replay owns it, and it must need no
     *     thread but its scheduler's. A connection's queue pair is programmed and torn down just before its result.
     */
    public OfflineReplay(Role role, Supplier<QueuePairPort> devices, Consumer<ReplayedConnection> results) {
        this.role = Objects.requireNonNull(role, "role");
        this.devices = Objects.requireNonNull(devices, "devices");
        tally = new Tally(results);
    }

    /** Takes the capture's next frame, of whatever kind. The frame is not kept. */
    public void add(CapturedFrame frame) {
        scripts.add(frame);
    }

    /** Replays the connections that are left at the end of the capture. */
    public ReplaySummary finish() {
        scripts.finish();
        return tally.summary(scripts);
    }

    /** Closes the devices. */
    @Override
    public void close() {
        machines.values().forEach(machine -> machine.device().close());
        machines.clear();
    }

    private void replay(List<Script> linked) {
        List<Script> playable = new ArrayList<>();
        for (Script script : linked) {
            script.obstacle()
                    .or(() -> obstacle(script))
                    .ifPresentOrElse(why -> tally.accept(script.skipped(why)), () -> playable.add(script));
        }
        if (!playable.isEmpty()) {
            Ends ends = Ends.of(playable.get(0));
            Route route = playable.get(0).route(role, ends.at(role), ends.at(Script.peerOf(role)));
            Machine machine = machineAt(new Owner(route.local(), route.localMac()));
            new Simulation(role, playable, route, machine.loop(), machine.device())
                    .run(scripts.now())
                    .forEach(tally);
        }
    }

    private Optional<Remark> obstacle(Script script) {
        Message request = script.opening();
        if (role == Role.CLIENT && request.is(MessageType.SIDR_REQ)) {
            return Optional.of(Remark.of(Remark.Kind.DELIBERATE, request, Deliberate.NO_SIDR_CLIENT));
        }
        boolean portZero = request.body() instanceof Req req && req.serviceId() == ServiceId.tcp(0);
        return portZero || !Ends.of(script).areHosts()
                ? Optional.of(Remark.of(
                        Remark.Kind.NOTE,
                        request,
                        "No endpoint can have the addresses or the port of " + request + "."))
                : Optional.empty();
    }

    private Machine machineAt(Owner owner) {
        Machine machine = machines.get(owner);
        if (machine == null) {
            if (machines.size() == MAX_DEVICES) {
                Owner idlest = machines.keySet().iterator().next();
                Objects.requireNonNull(machines.remove(idlest)).device().close();
            }
            machine = new Machine(new SimulatedLoop(), devices.get());
            machines.put(owner, machine);
            machine.device().attach(machine.loop());
        }
        return machine;
    }
}
