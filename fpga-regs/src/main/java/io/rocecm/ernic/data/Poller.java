package io.rocecm.ernic.data;

import io.rocecm.api.Scheduler;
import io.rocecm.ernic.device.Settings;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One timer for all the data paths on which someone is waiting, and none if nobody is. Confined to the loop. */
public final class Poller {
    private static final long SHORTEST_PAUSE_NANOS = 20_000;
    /** A pause is this fraction of the quiet so far, so polling adds at most as much to any wait. */
    private static final int QUIET_PER_PAUSE = 4;

    private final Scheduler scheduler;
    private final Settings settings;
    private final Set<Transfers> awaited = new LinkedHashSet<>();
    private Scheduler.@Nullable Timer timer;
    private long due;
    private long lastMovement;

    public Poller(Scheduler scheduler, Settings settings) {
        this.scheduler = scheduler;
        this.settings = settings;
    }

    /** From any thread. */
    void wake(Transfers path) {
        scheduler.execute(() -> {
            awaited.add(path);
            lastMovement = scheduler.nanoTime();
            poll(List.of(path));
        });
    }

    /** Lets go of a path that has closed. */
    public void forget(Transfers path) {
        if (awaited.remove(path)) {
            arm();
        }
    }

    Scheduler scheduler() {
        return scheduler;
    }

    void warn(String text) {
        settings.warnings().accept(text);
    }

    private void poll(List<Transfers> paths) {
        for (Transfers path : paths) {
            if (path.poll()) {
                lastMovement = scheduler.nanoTime();
            }
            if (!path.isWaiting()) {
                awaited.remove(path);
            }
        }
        arm();
    }

    private void arm() {
        if (timer != null && awaited.isEmpty()) {
            timer.cancel();
            timer = null;
        }
        long now = scheduler.nanoTime();
        long pause = Math.min(
                Math.max((now - lastMovement) / QUIET_PER_PAUSE, SHORTEST_PAUSE_NANOS),
                settings.dataPollInterval().toNanos());
        // A timer is only ever brought forward, so that a stream of calls on one path cannot starve the others.
        if (!awaited.isEmpty() && (timer == null || now + pause - due < 0)) {
            if (timer != null) {
                timer.cancel();
            }
            due = now + pause;
            timer = scheduler.schedule(Duration.ofNanos(pause), () -> {
                timer = null;
                poll(List.copyOf(awaited));
            });
        }
    }
}
