package io.rocecm.tools.live;

import io.rocecm.api.Ending;
import io.rocecm.api.Endpoint;
import io.rocecm.api.Listener;
import io.rocecm.api.RequestHandler;
import io.rocecm.api.Scheduler;
import io.rocecm.api.ServiceAddress;
import io.rocecm.host.EventThread;
import io.rocecm.host.HostedEndpoint;
import io.rocecm.host.Recording;
import io.rocecm.host.Simulation;
import io.rocecm.host.Surroundings;
import io.rocecm.host.Timers;
import io.rocecm.host.TransportChoice;
import io.rocecm.tools.cli.CommandContext;
import io.rocecm.tools.cli.Faults;
import io.rocecm.tools.options.LiveOptions;
import io.rocecm.tools.output.EventLog;
import java.io.IOException;
import java.time.Duration;
import java.time.InstantSource;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.stream.Collectors;

/** The endpoint of a live command, with the thread of its callbacks and its log. */
final class LiveSession implements Timers, AutoCloseable {
    final EventLog log;

    private final boolean showsCounters;
    private final EventThread events;

    private final HostedEndpoint host;

    /** Where the endpoint's callbacks run. */
    enum Callbacks {
        ON_OWN_THREAD,
        /** For commands that print nothing for each connection, and so need not pay for a second thread. */
        ON_THE_LOOP
    }

    LiveSession(LiveOptions options, CommandContext context, Callbacks callbacks) throws IOException {
        this(options, context, callbacks, Optional.empty());
    }

    /** A command that takes a simulation waits only through {@link #await}, or after {@link #drive}. */
    LiveSession(LiveOptions options, CommandContext context, Callbacks callbacks, Optional<Simulation> simulation)
            throws IOException {
        context.console.stopWaiting();
        showsCounters = options.counters;
        events = simulation.isPresent() ? simulation.get() : new WallClockThread();
        InstantSource clock = events.clock();
        log = new EventLog(context.console, options.json, clock);
        Surroundings surroundings = new Surroundings(
                simulation.isPresent() ? simulation.get() : TransportChoice::open,
                clock,
                callbacks == Callbacks.ON_THE_LOOP ? Runnable::run : this::execute,
                context,
                options.driver.traceRegisters ? write -> execute(() -> log.register(write)) : null);
        try {
            host = HostedEndpoint.open(options.settings(), surroundings);
        } catch (IOException | RuntimeException e) {
            events.finish();
            throw e;
        }
    }

    Endpoint endpoint() {
        return host.endpoint();
    }

    Recording recording() {
        return host.recording();
    }

    /** Listens, and says so before any request is heard of. */
    void listen(ServiceAddress address, int backlog, RequestHandler handler) throws IOException, InterruptedException {
        betweenCallbacks(() -> {
            Listener listener = endpoint().listen(address, backlog, handler);
            recording().start();
            log.listening(listener.address());
            return listener;
        });
    }

    /** Runs a task on the thread that runs the endpoint's callbacks, so that none of them can come before its end. */
    <T> T betweenCallbacks(Callable<T> task) throws IOException, InterruptedException {
        try {
            return events.submit(task).get();
        } catch (ExecutionException e) {
            recording().spare();
            if (e.getCause() instanceof RuntimeException unchecked) {
                throw unchecked;
            }
            if (e.getCause() instanceof Error error) {
                throw error;
            }
            throw e.getCause() instanceof IOException io ? io : new IOException(e.getCause());
        }
    }

    /** Runs a task on that thread later, unless the session is closed first. */
    @Override
    public Scheduler.Timer after(Duration delay, Runnable task) {
        return events.after(delay, () -> Faults.escalating(task));
    }

    @Override
    public void drive(CompletableFuture<?> until) {
        events.drive(until);
    }

    /** Returns when any of them is done. */
    void await(CompletableFuture<?>... futures) {
        CompletableFuture<?> first = CompletableFuture.anyOf(futures);
        drive(first);
        first.join();
    }

    /** As {@link #after}, but the task and all that it holds are let go of once the connection or request has ended. */
    @SuppressWarnings("FutureReturnValueIgnored") // An ending never fails.
    void afterUnless(CompletableFuture<Ending> ended, Duration delay, Runnable task) {
        ended.thenRun(after(delay, task)::cancel);
    }

    private void execute(Runnable task) {
        events.execute(() -> Faults.escalating(task));
    }

    /** Such as {@code bad-icrc 3, send-failed 1}; empty if no frame was dropped. */
    String drops() {
        return host.counters().entrySet().stream()
                .filter(count -> count.getKey().contains("dropped.") && count.getValue() > 0)
                .map(count -> count.getKey().replace("dropped.", "") + " " + count.getValue())
                .collect(Collectors.joining(", "));
    }

    /** Disconnects every peer, and returns when the last callback has run. */
    @Override
    public void close() {
        try {
            host.close();
        } finally {
            events.finish();
            log.unconfirmed(host.unconfirmedAtClose());
            if (showsCounters) {
                log.counters(host.counters());
            }
        }
    }
}
