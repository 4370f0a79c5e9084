package io.rocecm.ernic.qp;

import io.rocecm.api.QueuePairPort.Events;
import io.rocecm.api.QueuePairPort.Reservation;
import io.rocecm.api.QueuePairPort.Survivor;
import io.rocecm.api.Scheduler;
import io.rocecm.api.internal.Checks;
import io.rocecm.ernic.data.Poller;
import io.rocecm.ernic.device.Choices;
import io.rocecm.ernic.device.Device;
import io.rocecm.ernic.map.Field;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Hands out the data queue pairs in rotation, and never one that is enabled. Confined to the endpoint's thread. */
public final class QueuePairs {
    private final Driver driver;
    private final Device device;
    private final Scheduler scheduler;
    private final Watchdog watchdog;
    private final Poller poller;
    private final int first;
    private final int last;
    private final Map<Integer, DataQueuePair> reserved = new HashMap<>();
    private int next;

    public QueuePairs(Driver driver, Scheduler scheduler) {
        this.driver = driver;
        device = driver.device();
        this.scheduler = scheduler;
        watchdog = new Watchdog(driver, scheduler);
        poller = new Poller(scheduler, device.settings());
        first = device.settings().firstQpn();
        last = device.settings().lastQpn();
        next = first;
    }

    public Optional<Reservation> reserve(Choices chosen, Events events) {
        device.registers().checkAlive();
        Optional<Integer> free = chosen.qpn() == null
                ? nextFree()
                : Optional.of(Checks.inRange("the QPN", chosen.qpn(), first, last))
                        .filter(this::isFree);
        return free.map(qpn -> take(qpn, chosen, events));
    }

    /** For a survivor that is live. */
    public Reservation inherit(Survivor survivor, Choices chosen) {
        DataQueuePair queuePair = take(survivor.queuePair().localQpn(), chosen, survivor.events());
        queuePair.inherit(survivor);
        return queuePair;
    }

    private DataQueuePair take(int qpn, Choices chosen, Events events) {
        DataQueuePair queuePair =
                new DataQueuePair(driver, qpn, chosen, events, watchdog, poller, scheduler, () -> reserved.remove(qpn));
        reserved.put(qpn, queuePair);
        return queuePair;
    }

    public void detachAll() {
        List.copyOf(reserved.values()).forEach(DataQueuePair::detach);
    }

    public void abortAll() {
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
