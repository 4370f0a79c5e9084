package io.rocecm.host.daemon;

import static java.util.Objects.requireNonNull;

import io.rocecm.api.ConnectionOptions;
import io.rocecm.api.QueuePairPort;
import io.rocecm.api.Scheduler;
import io.rocecm.api.internal.Checks;
import io.rocecm.api.internal.NumberingPort;
import io.rocecm.ernic.Ernic;
import io.rocecm.host.QpnRange;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** Stands between the endpoint and its device, so that each queue pair knows its connection and its client. */
final class ServedQueuePairs implements QueuePairPort {
    private final QueuePairPort device;
    private final Limits limits;
    private final QpnRange range;
    private final Map<Integer, InheritedQueuePair> inheritedByQpn = new LinkedHashMap<>();
    private volatile @Nullable Scheduler loop;
    private final AtomicInteger held = new AtomicInteger();
    private final Runnable onFree = held::decrementAndGet;

    /** @param chosen the numbers that the daemon was told to use, if it was */
    ServedQueuePairs(QueuePairPort assembled, @Nullable QpnRange chosen) {
        QpnRange wanted = chosen == null ? new QpnRange(NumberingPort.FIRST_QPN, NumberingPort.LAST_QPN) : chosen;
        device = assembled instanceof Ernic ? assembled : QueuePairPort.none(wanted.first(), wanted.last());
        limits = device.limits();
        range = new QpnRange(wanted.first(), wanted.first() + limits.queuePairs() - 1);
    }

    Scheduler loop() {
        return requireNonNull(loop);
    }

    int checkQpn(int qpn) {
        return Checks.inRange("the QPN", qpn, range.first(), range.last());
    }

    /** From any thread. One in TIMEWAIT is not free. */
    int free() {
        return limits.queuePairs() - held.get();
    }

    OptionalLong freeDmaBytes() {
        return device instanceof Ernic ernic ? ernic.freeDmaBytes() : OptionalLong.empty();
    }

    @Override
    public void attach(Scheduler scheduler) {
        loop = scheduler;
        device.attach(scheduler);
    }

    @Override
    public Limits limits() {
        return limits;
    }

    @Override
    public Optional<Reservation> reserve(ConnectionOptions options, Events events) {
        ServedConnection connection = (ServedConnection) options.deviceOptions().orElseThrow();
        if (connection.isOver()) {
            return Optional.empty();
        }
        Events watched = device instanceof Ernic ? new FatalWatch(events, () -> connection) : events;
        return device.reserve(connection.terms().options(), watched).map(reserved -> {
            HeldQueuePair queuePair = hold(reserved);
            connection.reserved(queuePair, events);
            return queuePair;
        });
    }

    private HeldQueuePair hold(Reservation reserved) {
        held.incrementAndGet();
        return new HeldQueuePair(reserved, onFree);
    }

    /** The journal of {@code listen} names no owners, so the two commands refuse each other's. */
    @Override
    public String identity() {
        return device.identity() + ", under serve";
    }

    @Override
    public List<Reservation> adopt(List<Survivor> survivors) {
        survivors.forEach(
                survivor -> inheritedByQpn.put(survivor.queuePair().localQpn(), new InheritedQueuePair(survivor)));
        List<Reservation> adopted = new ArrayList<>();
        for (Reservation live : device.adopt(List.copyOf(inheritedByQpn.values()))) {
            HeldQueuePair queuePair = hold(live);
            requireNonNull(inheritedByQpn.get(live.qpn())).held = queuePair;
            adopted.add(queuePair);
        }
        return adopted;
    }

    /** By QPN. */
    Map<Integer, InheritedQueuePair> takeInherited() {
        Map<Integer, InheritedQueuePair> all = Map.copyOf(inheritedByQpn);
        inheritedByQpn.clear();
        return all;
    }

    @Override
    public void detach() {
        device.detach();
    }

    @Override
    public void close() {
        device.close();
    }
}
