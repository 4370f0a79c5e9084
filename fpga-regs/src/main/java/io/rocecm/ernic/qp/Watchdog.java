package io.rocecm.ernic.qp;

import io.rocecm.api.Scheduler;
import io.rocecm.api.internal.Stages;
import io.rocecm.ernic.device.Device;
import io.rocecm.ernic.device.DmaAllocator;
import io.rocecm.ernic.device.Omissions;
import io.rocecm.ernic.map.FatalQueue;
import io.rocecm.ernic.map.Field;
import io.rocecm.ernic.map.Register;
import io.rocecm.ernic.map.Registers;
import io.rocecm.ernic.map.RingIndex;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Polls the enabled queue pairs for first data and for failure. With none enabled it has no timer. */
final class Watchdog {
    private static final class Watched {
        final Registers queuePair;
        final int initialPsn;
        final Runnable onFirstData;
        final Consumer<String> onFailure;
        boolean dataSeen;

        @Nullable
        String fatalCode;

        Watched(Registers queuePair, int initialPsn, Runnable onFirstData, Consumer<String> onFailure) {
            this.queuePair = queuePair;
            this.initialPsn = initialPsn;
            this.onFirstData = onFirstData;
            this.onFailure = onFailure;
        }
    }

    private final Device device;
    private final boolean ownsFatalQueue;
    private final Scheduler scheduler;
    private final Map<Integer, Watched> watched = new LinkedHashMap<>();
    private final Set<String> warned = new HashSet<>();
    private Scheduler.@Nullable Timer timer;
    private int fatalQueueIndex;

    Watchdog(Driver driver, Scheduler scheduler) {
        device = driver.device();
        ownsFatalQueue = driver.qp1() != null;
        this.scheduler = scheduler;
    }

    /** Data has come once LSTRQREQ has left {@code initialPsn}. */
    void watch(Registers queuePair, int initialPsn, Runnable onFirstData, Consumer<String> onFailure) {
        // What the queue holds by now is not about this use of the queue pair.
        readFatalQueue();
        watched.put(queuePair.index(), new Watched(queuePair, initialPsn, onFirstData, onFailure));
        arm();
    }

    /** Says each thing once, however many connections it spoils. */
    void warnOfOmissions(Registers queuePair) {
        Omissions.of(queuePair).stream()
                .filter(warned::add)
                .forEach(device.settings().warnings());
    }

    /** The last look. A peer that has broken the queue pair disconnects long before the next poll. */
    void checkFatal(int qpn) {
        Watched one = watched.get(qpn);
        if (one != null && one.queuePair.isSet(Field.FATAL)) {
            check(qpn);
        }
    }

    void forget(int qpn) {
        watched.remove(qpn);
        if (watched.isEmpty() && timer != null) {
            timer.cancel();
            timer = null;
        }
    }

    private void arm() {
        if (timer == null && !watched.isEmpty()) {
            timer = scheduler.schedule(device.settings().watchInterval(), this::poll);
        }
    }

    private void poll() {
        timer = null;
        List.copyOf(watched.keySet()).forEach(this::check);
        arm();
    }

    /** Polls one queue pair now, if it is watched. */
    void check(int qpn) {
        Watched one = watched.get(qpn);
        String failure = one == null ? null : failure(one);
        if (one != null && failure != null) {
            forget(qpn);
            one.onFailure.accept(failure);
        }
    }

    private @Nullable String failure(Watched one) {
        Registers queuePair = one.queuePair;
        try {
            // All ones is fatal too, so a healthy queue pair costs no check of the device.
            if (queuePair.isSet(Field.FATAL)) {
                queuePair.checkAlive();
                readFatalQueue();
                String status = "STATQP is 0x%08x".formatted(queuePair.read(Register.STATQP));
                return "queue pair " + queuePair.index() + " is fatal ("
                        + (one.fatalCode == null ? status : one.fatalCode) + ")";
            }
            if (!queuePair.isSet(Field.ENABLE)) {
                return "queue pair " + queuePair.index() + " was disabled by another program or by a reset";
            }
            if (!one.dataSeen && queuePair.get(Field.LAST_PSN) != one.initialPsn && !queuePair.isDead()) {
                one.dataSeen = true;
                one.onFirstData.run();
            }
            return null;
        } catch (RuntimeException e) {
            return Stages.describe(e);
        }
    }

    private void readFatalQueue() {
        DmaAllocator allocator = device.allocator();
        if (allocator == null || !ownsFatalQueue) {
            return;
        }
        Registers registers = device.registers();
        int written = registers.get(Field.FATAL_QUEUE_INDEX);
        if (written == fatalQueueIndex) {
            return;
        }
        int entries = registers.get(Field.FATAL_QUEUE_ENTRIES);
        long base = registers.readAddress(Register.IPKTERRQBA);
        if (entries > 0 && allocator.memory().contains(base, (long) entries * FatalQueue.ENTRY_BYTES)) {
            int pending = RingIndex.pending(written, fatalQueueIndex, entries);
            for (int i = 0; i < pending; i++) {
                long slot = RingIndex.slot(fatalQueueIndex + i, entries);
                int entry = allocator.memory().readWord(base + slot * FatalQueue.ENTRY_BYTES);
                Watched one = watched.get(FatalQueue.qpn(entry));
                if (one != null && one.fatalCode == null) {
                    one.fatalCode = FatalQueue.describe(entry);
                }
            }
        }
        fatalQueueIndex = written;
    }
}
