package io.rocecm.host.daemon;

import static java.util.Objects.requireNonNull;

import io.rocecm.api.ConnectionOptions;
import io.rocecm.api.QueuePairPort;
import io.rocecm.api.Scheduler;
import io.rocecm.api.internal.Checks;
import io.rocecm.ernic.Ernic;
import io.rocecm.host.QpnRange;
import java.util.Optional;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** Stands between the endpoint and its device, so that each queue pair knows its connection and its client. */
final class QueuePairs implements QueuePairPort {
    private final QueuePairPort device;
    private final Limits limits;
    private final QpnRange range;
    private volatile @Nullable Scheduler loop;
    private int held;

    /** @param chosen the numbers that the daemon was told to use, if it was */
    QueuePairs(QueuePairPort assembled, @Nullable QpnRange chosen) {
        QpnRange wanted = chosen == null ? Numbers.ALL : chosen;
        device = assembled instanceof Ernic ? assembled : new Numbers(wanted);
        limits = device.limits();
        range = new QpnRange(wanted.first(), wanted.first() + limits.queuePairs() - 1);
    }

    Scheduler loop() {
        return requireNonNull(loop);
    }

    int checkQpn(int qpn) {
        return Checks.inRange("the QPN", qpn, range.first(), range.last());
    }

    /** One in TIMEWAIT is not free. */
    int free() {
        return limits.queuePairs() - held;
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
        return device.reserve(connection.terms().options(), events).map(reserved -> hold(reserved, connection, events));
    }

    private Reservation hold(Reservation reserved, ServedConnection connection, Events events) {
        held++;
        HeldQueuePair queuePair = new HeldQueuePair(reserved, connection, () -> held--);
        connection.reserved(queuePair, events);
        return queuePair;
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
