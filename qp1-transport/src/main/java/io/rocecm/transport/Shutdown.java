package io.rocecm.transport;

import io.rocecm.api.EndReason;
import io.rocecm.api.Ending;
import io.rocecm.api.Scheduler;
import io.rocecm.api.internal.Callbacks;
import io.rocecm.fsm.StateMachine;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Closes an endpoint in bounded time: it waits a little for the peers, then a little for the device. On the loop. */
final class Shutdown {
    static final Ending CLOSED = Ending.of(EndReason.ENDPOINT_CLOSED, "the endpoint was closed");
    /** For each of the two waits. */
    private static final Duration PATIENCE = Duration.ofSeconds(2);

    final CompletableFuture<Void> done = new CompletableFuture<>();

    private final Engine engine;

    Shutdown(Engine engine) {
        this.engine = engine;
    }

    void begin() {
        engine.step((machine, now) -> machine.endAll(CLOSED, now));
        // Those that are still looking for a route are unknown to the state machine.
        inOrder().forEach(attempt -> attempt.end(CLOSED));
        whenAllHaveEnded(this::stopWaitingForPeers);
    }

    private void stopWaitingForPeers() {
        engine.step(StateMachine::forgetAll);
        whenAllHaveEnded(this::finish);
    }

    private void finish() {
        inOrder().forEach(Attempt::stopWaiting);
        engine.settle();
        closeReporting(engine.device::close);
        closeReporting(engine.transport::close);
        // Behind the callbacks, where those run on the loop too.
        engine.loop.execute(() -> done.complete(null));
    }

    private void whenAllHaveEnded(Runnable next) {
        if (engine.attempts.isEmpty()) {
            engine.loop.execute(next);
            return;
        }
        Runnable proceed = () -> {
            engine.onLastAttemptEnded(() -> {});
            engine.loop.execute(next);
        };
        Scheduler.Timer patience = engine.loop.schedule(PATIENCE, proceed);
        engine.onLastAttemptEnded(() -> {
            patience.cancel();
            proceed.run();
        });
    }

    private List<Attempt> inOrder() {
        return engine.attempts.stream()
                .sorted(Comparator.comparingLong(attempt -> attempt.number))
                .toList();
    }

    private static void closeReporting(Runnable close) {
        try {
            close.run();
        } catch (RuntimeException e) {
            Callbacks.report("closing the endpoint failed in part", e);
        }
    }
}
