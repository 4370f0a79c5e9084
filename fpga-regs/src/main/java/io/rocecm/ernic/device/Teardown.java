package io.rocecm.ernic.device;

import io.rocecm.api.Scheduler;
import io.rocecm.ernic.map.Field;
import io.rocecm.ernic.map.Register;
import io.rocecm.ernic.map.Registers;
import io.rocecm.ernic.map.RingIndex;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * The product guide's sequence for deleting a queue pair or, if it is fatal, for recovering it: wait until it has
 * drained, disable it, and reset its indices. Every address that software has set keeps its value.
 */
public final class Teardown {
    private static final List<Register> INDICES = List.of(Register.SQPI, Register.CQHEAD, Register.RQCI);
    private static final List<Register> DATA_STATE =
            List.of(Register.STATRQPIDB, Register.STATCURSQPTR, Register.SQPSN, Register.LSTRQREQ, Register.STATMSN);
    private static final long FIRST_PAUSE_NANOS = 50_000;
    private static final long LONGEST_PAUSE_NANOS = 20_000_000;
    private static final int READS_FOR_RESET = 100;

    private final Registers queuePair;
    private final Settings settings;
    private final CompletableFuture<Void> done = new CompletableFuture<>();
    private Scheduler.@Nullable Timer nextPoll;
    private boolean fatal;

    public Teardown(Registers queuePair, Settings settings) {
        this.queuePair = queuePair;
        this.settings = settings;
    }

    /** Whether an earlier user has left the rings anywhere but at their start. */
    public static boolean isNeeded(Registers queuePair) {
        return INDICES.stream().anyMatch(index -> queuePair.read(index) != 0)
                || (queuePair.index() != 1 && queuePair.read(Register.STATRQPIDB) != 0);
    }

    /** Runs the whole sequence on the scheduler. It fails only if the device is dead. */
    public CompletableFuture<Void> run(Scheduler scheduler) {
        poll(scheduler, scheduler.nanoTime() + settings.drainTimeout().toNanos(), FIRST_PAUSE_NANOS);
        return done;
    }

    /** Resets the queue pair now, and ends a {@link #run}: a later poll could reset it under the device's next driver. */
    public void cutShort() {
        abandon();
        if (!queuePair.isDead()) {
            reset();
        }
        done.complete(null);
    }

    /** Leaves a {@link #run} unfinished, and the queue pair as it is. */
    public void abandon() {
        if (nextPoll != null) {
            nextPoll.cancel();
        }
    }

    private void poll(Scheduler scheduler, long deadline, long pause) {
        try {
            if (isDrained() || scheduler.nanoTime() - deadline >= 0) {
                finish();
                done.complete(null);
            } else {
                long next = Math.min(2 * pause, LONGEST_PAUSE_NANOS);
                nextPoll = scheduler.schedule(Duration.ofNanos(pause), () -> poll(scheduler, deadline, next));
            }
        } catch (RuntimeException e) {
            done.completeExceptionally(e);
        }
    }

    /** One poll. A queue pair found fatal, perhaps only while it drains, is put under recovery. */
    public boolean isDrained() {
        queuePair.checkAlive();
        if (!fatal && queuePair.isSet(Field.FATAL)) {
            fatal = true;
            queuePair.change(Field.UNDER_RECOVERY, 1).write();
        }
        return obstacle() == null;
    }

    /** Resets the queue pair, with a warning if it has not drained. */
    public void finish() {
        String obstacle = obstacle();
        if (obstacle != null) {
            warn("has not drained (" + obstacle + "), and is reset all the same; a plain file never drains");
        }
        reset();
    }

    /** Repeats the reset of a disabled queue pair, which an earlier process may have broken off. */
    public void resume() {
        fatal = queuePair.isSet(Field.FATAL);
        reset();
    }

    /** Software override is one bit for the whole device, so it is on only within this call. */
    public void reset() {
        if (fatal) {
            queuePair.change(Field.ENABLE, 0).write();
        }
        queuePair.change(Field.SOFTWARE_OVERRIDE, 1).write();
        try {
            if (!fatal) {
                queuePair.change(Field.ENABLE, 0).write();
            }
            INDICES.forEach(index -> queuePair.write(index, 0));
            DATA_STATE.forEach(state -> queuePair.write(state, 0));
            if (fatal) {
                recover();
            } else {
                queuePair.change(Field.UNDER_RECOVERY, 1).write();
            }
            // The device keeps its place in the receive ring as an address, which only this write takes back to the
            // start.
            queuePair.writeAddress(Register.RQBA, queuePair.readAddress(Register.RQBA));
        } finally {
            queuePair.change(Field.SOFTWARE_OVERRIDE, 0).write();
        }
        queuePair.change(Field.UNDER_RECOVERY, 0).write();
    }

    private void recover() {
        queuePair.writeAddress(Register.STATRQBUFCA, 0);
        for (int reads = 1; queuePair.get(Field.CQ_HEAD) != 0; reads++) {
            if (reads == READS_FOR_RESET) {
                warn("keeps its CQHEAD after the reset");
                break;
            }
        }

        queuePair
                .with(Field.CURRENT_RETRIES, settings.retryCountAfterRecovery())
                .and(Field.CURRENT_RNR_RETRIES, settings.rnrCountAfterRecovery())
                .write();
    }

    private @Nullable String obstacle() {
        if (!queuePair.isSet(Field.SQ_EMPTY) || !queuePair.isSet(Field.OUTSTANDING_EMPTY)) {
            return "STATQP is 0x%08x".formatted(queuePair.read(Register.STATQP));
        }
        int head = queuePair.get(Field.CQ_HEAD);
        int posted = queuePair.get(Field.SQ_PRODUCER);
        if (RingIndex.pending(posted, head, queuePair.get(Field.SQ_DEPTH)) != 0) {
            return "CQHEAD is " + head + " and SQPI " + posted;
        }
        if (fatal && settings.profile().waitsForResponder() && !queuePair.isSet(Field.RESPONDER_IDLE)) {
            return "RESPHNDSTS bit 16 is clear";
        }
        return null;
    }

    private void warn(String what) {
        settings.warnings().accept("queue pair " + queuePair.index() + " " + what);
    }
}
