package io.rocecm.transport;

import io.rocecm.api.Ending;
import io.rocecm.api.QueuePairPort;
import io.rocecm.api.Scheduler;
import io.rocecm.api.internal.EndpointCore;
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
import java.util.OptionalLong;
import java.util.concurrent.Executor;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/**
 * Joins a transport to the state machine: frames and the time go in, frames and callbacks come out. Confined to the
 * loop, apart from {@link #post}.
 */
final class Engine extends EndpointCore implements Transport.Receiver, Host {
    /** One input to the state machine. */
    @FunctionalInterface
    interface Step {
        void apply(StateMachine machine, long now);
    }

    final Loop loop;
    final Transport transport;

    private final StateMachine machine;
    private final LocalIdentity identity;
    private Scheduler.@Nullable Timer timer;
    private long timerDeadline;

    Engine(
            Transport transport,
            QueuePairPort device,
            Settings settings,
            LocalIdentity identity,
            RandomGenerator random,
            Executor callbacks) {
        super(transport.loop(), device, callbacks);
        this.transport = transport;
        this.identity = identity;
        loop = transport.loop();
        machine = new StateMachine(settings, this, random);
    }

    void start(QueuePairPort device) {
        device.attach(loop);
        transport.start(this);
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

    void queuePairFreed() {
        post(StateMachine::queuePairFreed);
    }

    void step(Step step) {
        settleSoon();
        step.apply(machine, loop.nanoTime());
    }

    @Override
    protected void settle() {
        setTimer();
        super.settle();
    }

    @Override
    protected void endAll(Ending ending) {
        step((protocol, now) -> protocol.endAll(ending, now));
    }

    @Override
    protected void forgetAll() {
        step(StateMachine::forgetAll);
    }

    @Override
    protected void closeTransport() {
        transport.close();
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
    public void linkChanged(Link link) {
        identity.add(link);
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
