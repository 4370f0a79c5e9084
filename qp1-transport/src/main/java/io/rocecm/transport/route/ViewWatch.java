package io.rocecm.transport.route;

import io.rocecm.api.Scheduler;
import io.rocecm.api.internal.Callbacks;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;

/** Reads the tables on the router's thread after they have changed, once for each burst of changes. */
final class ViewWatch implements HostTables.Watch {
    private static final Duration BURST = Duration.ofMillis(20);
    private static final Duration RETRY = Duration.ofSeconds(1);

    private final TableRouter router;
    private final Scheduler thread;
    private final Consumer<HostView> onView;
    private final AtomicBoolean due = new AtomicBoolean();
    private final HostTables.Watch notices;
    private volatile boolean closed;

    ViewWatch(TableRouter router, HostTables tables, Scheduler thread, Consumer<HostView> onView) {
        this.router = router;
        this.thread = thread;
        this.onView = onView;
        notices = tables.watch(this::changed);
    }

    private void changed() {
        if (due.compareAndSet(false, true)) {
            thread.execute(() -> thread.schedule(BURST, this::read));
        }
    }

    private void read() {
        due.set(false);
        try {
            if (!closed) {
                onView.accept(router.read());
            }
        } catch (IOException e) {
            Callbacks.report("cannot follow a change to the network", e);
            thread.schedule(RETRY, this::changed);
        }
    }

    @Override
    public void close() {
        closed = true;
        notices.close();
    }
}
