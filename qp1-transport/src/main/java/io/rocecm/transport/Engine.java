package io.rocecm.transport;

import io.rocecm.api.QueuePairPort;
import io.rocecm.api.Scheduler;
import io.rocecm.codec.DecodeError;
import io.rocecm.codec.Mtu;
import io.rocecm.codec.frame.Frame;
import io.rocecm.fsm.Counters;
import io.rocecm.fsm.DropReason;
import io.rocecm.fsm.Host;
import io.rocecm.fsm.Service;
import io.rocecm.fsm.Settings;
import io.rocecm.fsm.StateMachine;
import java.io.IOException;
import java.net.InetAddress;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.OptionalLong;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicLong;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/**
 * Joins a transport to the state machine: frames and the time go in, frames and callbacks come out. Confined to the
 * loop, apart from {@link #post}, {@link #nextNumber} and {@link #attempts}.
 */
final class Engine implements Transport.Receiver, Host {
    /** One input to the state machine. */
    @FunctionalInterface
    interface Step {
        void apply(StateMachine machine, long now);
    }

    final Loop loop;
    final Transport transport;
    final QueuePairPort device;
    /** Every attempt and connection whose application has not yet been told of its end. */
    final Set<Attempt> attempts = ConcurrentHashMap.newKeySet();

    private final StateMachine machine;
    private final LocalIdentity identity;
    private final Executor callbacks;
    private final Queue<Runnable> dueCallbacks = new ArrayDeque<>();
    private final AtomicLong lastNumber = new AtomicLong();
    private boolean settlePending;
    private Scheduler.@Nullable Timer timer;
    private long timerDeadline;
    private Runnable onLastAttemptEnded = () -> {};

    Engine(
            Transport transport,
            QueuePairPort device,
            Settings settings,
            LocalIdentity identity,
            RandomGenerator random,
            Executor callbacks) {
        this.transport = transport;
        this.device = device;
        this.identity = identity;
        this.callbacks = callbacks;
        loop = transport.loop();
        machine = new StateMachine(settings, this, random);
    }

    void start() {
        device.attach(loop);
        transport.start(this);
    }

    long nextNumber() {
        return lastNumber.incrementAndGet();
    }

    Counters counters() {
        return machine.counters();
    }

    void bind(InetAddress local) throws IOException {
        if (!identity.has(local)) {
            transport.bind(local).forEach(identity::add);
        }
    }

    boolean listen(Service service) {
        return machine.listen(service);
    }

    /** Takes a step soon. Safe from any thread, and from inside another step. */
    void post(Step step) {
        loop.execute(() -> step(step));
    }

    void step(Step step) {
        settleSoon();
        step.apply(machine, loop.nanoTime());
    }

    /** Runs the application's code after the current step, so that it may call the endpoint freely. */
    void callBack(Runnable callback) {
        dueCallbacks.add(callback);
        settleSoon();
    }

    void onLastAttemptEnded(Runnable task) {
        onLastAttemptEnded = task;
    }

    void forget(Attempt attempt) {
        attempts.remove(attempt);
        if (attempts.isEmpty()) {
            onLastAttemptEnded.run();
        }
    }

    /** Once for a whole batch of steps. */
    private void settleSoon() {
        if (!settlePending) {
            settlePending = true;
            loop.execute(this::settle);
        }
    }

    void settle() {
        settlePending = false;
        setTimer();
        for (Runnable callback = dueCallbacks.poll(); callback != null; callback = dueCallbacks.poll()) {
            callbacks.execute(callback);
        }
    }

    /** A timer that fires too soon is harmless, so it is moved only to an earlier time. */
    private void setTimer() {
        OptionalLong deadline = machine.nextDeadline();
        if (timer != null && (deadline.isEmpty() || deadline.getAsLong() - timerDeadline < 0)) {
            timer.cancel();
            timer = null;
        }
        if (timer == null && deadline.isPresent()) {
            timerDeadline = deadline.getAsLong();
            timer = loop.schedule(Duration.ofNanos(timerDeadline - loop.nanoTime()), () -> {
                timer = null;
                step(StateMachine::expire);
            });
        }
    }

    @Override
    public void received(Frame frame) {
        if (identity.has(frame.ip().destination())) {
            step((protocol, now) -> protocol.receive(frame, now));
        } else {
            counters().dropped(DropReason.WRONG_ADDRESS);
        }
    }

    @Override
    public void undecodable(DecodeError error) {
        counters().dropped(error.reason() == DecodeError.Reason.BAD_ICRC ? DropReason.BAD_ICRC : DropReason.MALFORMED);
    }

    @Override
    public void sendFailed() {
        counters().dropped(DropReason.SEND_FAILED);
    }

    @Override
    public void send(Frame frame) {
        transport.send(frame);
    }

    @Override
    public long caGuid(InetAddress local) {
        return identity.caGuid(local);
    }

    @Override
    public Mtu mtu(InetAddress local) {
        return identity.mtu(local);
    }
}
