package io.rocecm.transport.endpoint;

import io.rocecm.api.Connection;
import io.rocecm.api.ConnectionOptions;
import io.rocecm.api.Ending;
import io.rocecm.api.Listener;
import io.rocecm.api.QueuePairPort;
import io.rocecm.api.RequestHandler;
import io.rocecm.api.Scheduler;
import io.rocecm.api.ServiceAddress;
import io.rocecm.api.internal.EndpointCore;
import io.rocecm.api.internal.QueuePairHandle;
import io.rocecm.api.internal.QueuePairLease;
import io.rocecm.codec.DecodeError;
import io.rocecm.codec.Mtu;
import io.rocecm.codec.frame.Frame;
import io.rocecm.fsm.CmId;
import io.rocecm.fsm.Counters;
import io.rocecm.fsm.DropReason;
import io.rocecm.fsm.Event;
import io.rocecm.fsm.Framing;
import io.rocecm.fsm.Received;
import io.rocecm.fsm.Service;
import io.rocecm.fsm.Settings;
import io.rocecm.fsm.StateMachine;
import io.rocecm.fsm.Surroundings;
import io.rocecm.transport.Link;
import io.rocecm.transport.Loop;
import io.rocecm.transport.Transport;
import io.rocecm.transport.journal.Journal;
import io.rocecm.transport.journal.JournaledPort;
import java.io.IOException;
import java.net.BindException;
import java.net.InetAddress;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/**
 * Joins a transport to the state machine: frames and the time go in, and each event goes to the transport, the device or a
 * connection's futures. Confined to the loop, apart from the methods that say otherwise.
 */
public final class Engine implements EndpointCore.Steering, Transport.Receiver, Surroundings {
    /** Steps that may share one reading of the clock. They take microseconds, and no wait is under a millisecond. */
    private static final int STEPS_PER_READING = 16;

    /** Every connection's TIMEWAIT has a deadline of its own, and waking for each would cost more than the connection. */
    private static final long TIMER_GAP_NANOS = 1_000_000;

    final Loop loop;
    final Transport transport;
    final EndpointCore core;
    final StateMachine machine;
    private final Framing framing;
    private final LocalIdentity identity;
    private final QueuePairPort device;
    private boolean deaf;
    private long now;
    private int stepsLeft;
    private Scheduler.@Nullable Timer timer;
    private long timerDeadline;
    private long timerLastFired;

    /** @param callbacks null for the loop's workers */
    public Engine(
            Transport transport,
            QueuePairPort device,
            Settings settings,
            LocalIdentity identity,
            RandomGenerator random,
            @Nullable Executor callbacks) {
        this.transport = transport;
        this.identity = identity;
        this.device = device;
        loop = transport.loop();
        core = new EndpointCore(loop, device, callbacks, this);
        machine = new StateMachine(settings, this, random, this::on);
        framing = new Framing(machine.counters(), transport.sourcePort());
    }

    /** From any thread. */
    public CompletableFuture<Void> start(Consumer<Connection> onAdopted) {
        Runnable start = () -> {
            timerLastFired = loop.nanoTime() - TIMER_GAP_NANOS;
            device.attach(loop);
            if (device instanceof JournaledPort journaled) {
                Inheritance inheritance = new Inheritance(this, journaled);
                inheritance.askDevice();
                transport.start(this);
                inheritance.carryOn(onAdopted);
            } else {
                transport.start(this);
            }
        };
        return CompletableFuture.runAsync(start, loop::runOrExecute);
    }

    /** From any thread. */
    public Listener listen(ServiceAddress address, int backlog, RequestHandler handler) throws IOException {
        RoceListener listener = new RoceListener(this, address, backlog, handler);
        CompletableFuture<Listener> listening = new CompletableFuture<>();
        Runnable start = () -> {
            try {
                bind(address.host());
                if (!machine.listen(listener.service)) {
                    throw new BindException("this endpoint already listens on " + address);
                }
                listening.complete(listener);
            } catch (IOException | RuntimeException e) {
                listening.completeExceptionally(e);
            }
        };
        if (!core.unlessClosed(() -> loop.runOrExecute(start))) {
            throw new IllegalStateException("the endpoint is closed");
        }
        try {
            return listening.join();
        } catch (CompletionException e) {
            if (e.getCause() instanceof IOException cause) {
                throw cause;
            }
            throw e;
        }
    }

    /** From any thread. */
    public CompletableFuture<Connection> connect(ServiceAddress peer, ConnectionOptions options) {
        RoceConnection client = new RoceConnection(this);
        return core.launch(client.attempt, () -> client.connect(peer, options));
    }

    /** From any thread. */
    public EndpointCore core() {
        return core;
    }

    /** From any thread. */
    public Counters counters() {
        return machine.counters();
    }

    /** From any thread. */
    public Optional<Journal> journal() {
        return device instanceof JournaledPort journaled ? Optional.of(journaled.journal()) : Optional.empty();
    }

    void bind(InetAddress local) throws IOException {
        if (!identity.has(local)) {
            transport.bind(local).forEach(identity::add);
        }
    }

    /** The time for a step that is about to be taken. The timer is set once the batch of steps is over. */
    long now() {
        if (--stepsLeft < 0) {
            now = loop.nanoTime();
            stepsLeft = STEPS_PER_READING - 1;
        }
        core.settleSoon();
        return now;
    }

    private void on(Event event) {
        if (event instanceof Event.Send send) {
            transport.send(framing.wrap(send.mad()));
        } else if (event instanceof Event.Requested requested) {
            listenerOf(requested.service()).requested(requested);
        } else if (event instanceof Event.Refused refused) {
            listenerOf(refused.service()).refused(refused.peer(), refused.why());
        } else if (event instanceof Event.Prepare prepare) {
            ownerOf(prepare.id()).prepareQueuePair();
        } else if (event instanceof Event.Established established) {
            ownerOf(established.id()).established(established.fromPeer());
        } else if (event instanceof Event.Changed changed) {
            ownerOf(changed.id()).changed();
        } else if (event instanceof Event.Stop stop) {
            ((QueuePairLease) stop.queuePair()).stop();
        } else if (event instanceof Event.Ended ended) {
            ownerOf(ended.id()).ended(ended.ending());
        } else {
            ((QueuePairLease) ((Event.Release) event).queuePair()).free();
        }
    }

    private static RoceListener listenerOf(Service service) {
        return (RoceListener) service.owner;
    }

    private static RoceConnection ownerOf(CmId id) {
        return (RoceConnection) Objects.requireNonNull(id.owner);
    }

    /** A timer that fires too soon is harmless, so it is moved only to an earlier time. */
    @Override
    public void settle() {
        stepsLeft = 0;
        OptionalLong deadline = machine.nextDeadline();
        if (timer != null && (deadline.isEmpty() || deadline.getAsLong() - timerDeadline < 0)) {
            timer.cancel();
            timer = null;
        }
        if (timer == null && deadline.isPresent()) {
            timerDeadline = deadline.getAsLong();
            long time = loop.nanoTime();
            long delay = timerDeadline - time;
            long gapLeft = timerLastFired + TIMER_GAP_NANOS - time;
            timer = loop.schedule(Duration.ofNanos(delay > 0 ? Math.max(delay, gapLeft) : 0), this::onTimer);
        }
    }

    private void onTimer() {
        timer = null;
        stepsLeft = 0;
        timerLastFired = now();
        machine.expire(timerLastFired);
    }

    @Override
    public void queuePairFreed() {
        machine.queuePairFreed(now());
    }

    @Override
    public void endAll(Ending ending) {
        if (core.isDetaching()) {
            machine.endHandshakes(ending, now());
        } else {
            machine.endAll(ending, now());
        }
    }

    @Override
    public void stopWaitingForPeers() {
        machine.stopWaitingForPeers(now());
    }

    @Override
    public void forgetAll() {
        // A DREQ for a connection that we leave up is for the next process to answer.
        deaf = true;
        machine.forgetAll(now());
    }

    @Override
    @SuppressWarnings("FutureReturnValueIgnored") // A flush never fails.
    public void flush(Runnable then) {
        journal().ifPresentOrElse(journal -> journal.flush().thenRun(then), then);
    }

    @Override
    public void closeTransport() {
        try {
            transport.close();
        } finally {
            // Last, since the next process starts when it has the lock.
            journal().ifPresent(Journal::close);
        }
    }

    @Override
    public void received(Frame frame) {
        if (!identity.has(frame.destination())) {
            counters().dropped(DropReason.WRONG_ADDRESS);
            return;
        }
        Received message = framing.unwrap(frame);
        if (message != null && !deaf) {
            machine.receive(message, now());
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
    public long caGuid(InetAddress local) {
        return identity.caGuid(local);
    }

    @Override
    public Mtu mtu(InetAddress local) {
        return identity.mtu(local);
    }

    @Override
    public int vlanPriority(InetAddress local, int trafficClass) {
        return transport.vlanPriority(local, trafficClass) & 7;
    }

    @Override
    public @Nullable QueuePairHandle reserveQueuePair(CmId id) {
        return ownerOf(id).reserveQueuePair();
    }
}
