package io.rocecm.tools.live;

import io.rocecm.api.Connection;
import io.rocecm.api.Ending;
import io.rocecm.api.Endpoint;
import io.rocecm.api.Listener;
import io.rocecm.api.RequestHandler;
import io.rocecm.api.Scheduler;
import io.rocecm.api.ServiceAddress;
import io.rocecm.host.BenchSimulation;
import io.rocecm.host.EventThread;
import io.rocecm.host.Fittings;
import io.rocecm.host.HostSurroundings;
import io.rocecm.host.HostedEndpoint;
import io.rocecm.host.Recording;
import io.rocecm.host.TaskTimers;
import io.rocecm.host.TransportChoice;
import io.rocecm.tools.cli.CommandContext;
import io.rocecm.tools.cli.Faults;
import io.rocecm.tools.options.LiveOptions;
import io.rocecm.tools.output.EventLog;
import java.io.IOException;
import java.net.InetAddress;
import java.time.Duration;
import java.time.InstantSource;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/** The endpoint of a live command, with the thread of its callbacks and its log. */
final class LiveSession implements TaskTimers, AutoCloseable {
    final EventLog log;

    private final boolean showsCounters;
    private final Consumer<InetAddress> deviceReminder;
    private final EventThread events;

    private final HostedEndpoint host;
    private final AtomicLong adoptionsDue = new AtomicLong();
    private final CompletableFuture<Boolean> allAdopted = new CompletableFuture<>();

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
    LiveSession(LiveOptions options, CommandContext context, Callbacks callbacks, Optional<BenchSimulation> simulation)
            throws IOException {
        this(options, context, callbacks, simulation, (session, connection) -> {});
    }

    /** @param onAdopted is a callback, which may come before this returns: it can use only the session's log and timers */
    LiveSession(
            LiveOptions options,
            CommandContext context,
            Callbacks callbacks,
            Optional<BenchSimulation> simulation,
            BiConsumer<LiveSession, Connection> onAdopted)
            throws IOException {
        context.console.stopWaiting();
        showsCounters = options.counters;
        deviceReminder = address -> options.warnIfDeviceIsForgotten(address, context);
        events = simulation.isPresent() ? simulation.get() : new WallClockThread();
        InstantSource clock = events.clock();
        log = new EventLog(context.console, options.json, clock);
        HostSurroundings surroundings = new HostSurroundings(
                simulation.isPresent() ? simulation.get() : TransportChoice::open,
                clock,
                callbacks == Callbacks.ON_THE_LOOP ? Runnable::run : this::execute,
                context,
                options.driver.traceRegisters ? write -> execute(() -> log.register(write)) : null);
        try {
            host = HostedEndpoint.open(options.settings(), surroundings, new Fittings() {
                @Override
                public void adopted(Connection connection) {
                    onAdopted.accept(LiveSession.this, connection);
                    expectAdoptions(-1);
                }
            });
        } catch (IOException | RuntimeException e) {
            events.finish();
            throw e;
        }
        expectAdoptions(host.counters().getOrDefault("journal.adopted", 0L));
    }

    /** Callbacks may come before their number is known, so the count can be below zero. */
    private void expectAdoptions(long more) {
        if (adoptionsDue.addAndGet(more) == 0) {
            allAdopted.complete(true);
        }
    }

    Endpoint endpoint() {
        return host.endpoint();
    }

    HostedEndpoint host() {
        return host;
    }

    Recording recording() {
        return host.recording();
    }

    void startFailed() {
        host.startFailed();
    }

    /** Listens, and says so after the last adoption and before any request is heard of. */
    void listen(ServiceAddress address, int backlog, RequestHandler handler) throws IOException, InterruptedException {
        listen(address, backlog, handler, () -> {});
    }

    /** @param first runs after the last adoption, once the address is ours */
    void listen(ServiceAddress address, int backlog, RequestHandler handler, Runnable first)
            throws IOException, InterruptedException {
        if (!allAdopted.isDone()) {
            await(allAdopted);
        }
        betweenCallbacks(() -> {
            Listener listener = endpoint().listen(address, backlog, handler);
            first.run();
            recording().start();
            deviceReminder.accept(address.host());
            log.listening(listener.address());
            return listener;
        });
    }

    /** Runs a task on the thread that runs the endpoint's callbacks, so that none of them can come before its end. */
    <T> T betweenCallbacks(Callable<T> task) throws IOException, InterruptedException {
        try {
            return events.submit(task).get();
        } catch (ExecutionException e) {
            startFailed();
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

    /** Disconnects every peer that is not to be kept, and returns when the last callback has run. */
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
