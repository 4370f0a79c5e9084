package io.rocecm.ernic;

import io.rocecm.api.QueuePairPort.Events;
import io.rocecm.api.QueuePairPort.Reservation;
import io.rocecm.api.Scheduler;
import io.rocecm.api.internal.Checks;
import io.rocecm.ernic.internal.Field;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/** Hands out the data queue pairs in rotation, and never one that is enabled. Confined to the endpoint's thread. */
final class QueuePairs {
    private final Device device;
    private final Scheduler scheduler;
    private final Watchdog watchdog;
    private final Poller poller;
    private final int first;
    private final int last;
    private final Map<Integer, DataQueuePair> reserved = new HashMap<>();
    private int next;

    QueuePairs(Device device, Scheduler scheduler) {
        this.device = device;
        this.scheduler = scheduler;
        watchdog = new Watchdog(device, scheduler);
        poller = new Poller(scheduler, device.settings());
        first = device.settings().firstQpn();
        last = device.settings().lastQpn();
        next = first;
    }

    Optional<Reservation> reserve(ErnicOptions chosen, Events events) {
        Device.checkAlive(device.registers());
        Optional<Integer> free = chosen.qpn == null
                ? nextFree()
                : Optional.of(Checks.inRange("the QPN", chosen.qpn, first, last))
                        .filter(this::isFree);
        return free.map(qpn -> {
            DataQueuePair queuePair = new DataQueuePair(
                    device, qpn, chosen, events, watchdog, poller, scheduler, () -> reserved.remove(qpn));
            reserved.put(qpn, queuePair);
            return queuePair;
        });
    }

    void abortAll() {
        reserved.values().forEach(DataQueuePair::abort);
    }

    private Optional<Integer> nextFree() {
        for (int left = last - first; left >= 0; left--) {
            int qpn = next;
            next = qpn == last ? first : qpn + 1;
            if (isFree(qpn)) {
                return Optional.of(qpn);
            }
        }
        return Optional.empty();
    }

    private boolean isFree(int qpn) {
        return !reserved.containsKey(qpn) && !device.registers().at(qpn).isSet(Field.ENABLE);
    }
}
