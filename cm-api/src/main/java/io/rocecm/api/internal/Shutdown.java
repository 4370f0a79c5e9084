package io.rocecm.api.internal;

import io.rocecm.api.Scheduler;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;

/** Closes an endpoint in bounded time: it waits a little for the peers, then a little for the device. On the loop. */
final class Shutdown {
    /** For each of the two waits. */
    private static final Duration PATIENCE = Duration.ofSeconds(2);

    private final EndpointCore core;

    Shutdown(EndpointCore core) {
        this.core = core;
    }

    void begin() {
        core.endAll(EndpointCore.CLOSED);
        // Those that are still looking for a route are unknown to the state machine.
        inOrder().forEach(attempt -> attempt.end(EndpointCore.CLOSED));
        whenAllHaveEnded(this::stopWaitingForPeers);
    }

    private void stopWaitingForPeers() {
        core.forgetAll();
        whenAllHaveEnded(this::finish);
    }

    private void finish() {
        inOrder().forEach(AbstractAttempt::stopWaiting);
        core.settle();
        closeReporting(core.device::close);
        closeReporting(core::closeTransport);
        // Behind the callbacks, where those run on the loop too.
        core.scheduler.execute(() -> core.shutDown.complete(null));
    }

    private void whenAllHaveEnded(Runnable next) {
        if (core.attempts.isEmpty()) {
            core.scheduler.execute(next);
            return;
        }
        Runnable proceed = () -> {
            core.onLastAttemptEnded = () -> {};
            core.scheduler.execute(next);
        };
        Scheduler.Timer patience = core.scheduler.schedule(PATIENCE, proceed);
        core.onLastAttemptEnded = () -> {
            patience.cancel();
            proceed.run();
        };
    }

    private List<AbstractAttempt> inOrder() {
        return core.attempts.stream()
                .sorted(Comparator.comparingLong(attempt -> attempt.number))
                .toList();
    }

    private static void closeReporting(Runnable close) {
        try {
            close.run();
        } catch (Throwable e) {
            Callbacks.report("closing the endpoint failed in part", e);
        }
    }
}
