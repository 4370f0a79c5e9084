package io.rocecm.api.internal;

import io.rocecm.api.Connection;
import io.rocecm.api.Scheduler;
import java.time.Duration;
import java.util.function.Predicate;

/** Closes an endpoint in bounded time: it waits for the peers, and then for the device, while they make headway. On the loop. */
final class Shutdown {
    /** Each of the two waits is over when no connection has ended for this long. */
    private static final Duration PATIENCE = Duration.ofSeconds(2);

    /** Or after this long in all, so that a peer cannot hold us by answering slowly. */
    private static final Duration LONGEST = Duration.ofSeconds(30);

    private final EndpointCore core;

    Shutdown(EndpointCore core) {
        this.core = core;
    }

    void begin() {
        core.steering.endAll(EndpointCore.CLOSED);
        core.attempts.inOrder().stream()
                .filter(attempt -> !isLeftUp(attempt))
                .forEach(attempt -> attempt.steering.end(EndpointCore.CLOSED));
        new Wait(this::stopWaitingForPeers).begin();
    }

    private boolean isLeftUp(Attempt attempt) {
        return core.isDetaching()
                && attempt.connection().filter(Connection::isEstablished).isPresent();
    }

    private void stopWaitingForPeers() {
        core.steering.stopWaitingForPeers();
        new Wait(this::finish).begin();
    }

    private void finish() {
        core.steering.forgetAll();
        core.attempts.inOrder().forEach(Attempt::stopWaiting);
        core.settle();
        core.steering.flush(this::letGo);
    }

    private void letGo() {
        closeReporting(core.isDetaching() ? core.device::detach : core.device::close);
        closeReporting(core.steering::closeTransport);
        // Behind the callbacks, where those run on the loop too.
        core.scheduler.execute(() -> core.shutDown.complete(null));
    }

    private static void closeReporting(Runnable close) {
        try {
            close.run();
        } catch (Throwable e) {
            Callbacks.report("closing the endpoint failed in part", e);
        }
    }

    /** Until every attempt has ended, or patience runs out. */
    private final class Wait {
        private final Runnable next;
        private final Predicate<Attempt> leftUp = Shutdown.this::isLeftUp;
        private final long began = core.scheduler.nanoTime();
        private long lastHeadway;
        private Scheduler.Timer timer = () -> {};

        Wait(Runnable next) {
            this.next = next;
        }

        void begin() {
            core.onAttemptEnded = this::onHeadway;
            timer = core.scheduler.schedule(PATIENCE, this::onTimer);
            onHeadway();
        }

        private void onHeadway() {
            lastHeadway = core.scheduler.nanoTime();
            if (core.attempts.allMatch(leftUp)) {
                end();
            }
        }

        private void onTimer() {
            long now = core.scheduler.nanoTime();
            long left = Math.min(lastHeadway - now + PATIENCE.toNanos(), began - now + LONGEST.toNanos());
            if (left > 0) {
                timer = core.scheduler.schedule(Duration.ofNanos(left), this::onTimer);
            } else {
                end();
            }
        }

        private void end() {
            timer.cancel();
            core.onAttemptEnded = () -> {};
            core.scheduler.execute(next);
        }
    }
}
