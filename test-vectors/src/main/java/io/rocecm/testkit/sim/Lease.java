package io.rocecm.testkit.sim;

import io.rocecm.api.Connection;
import io.rocecm.api.QueuePair;
import io.rocecm.api.QueuePairPort;
import io.rocecm.api.Route;
import io.rocecm.codec.cm.Timeouts;
import java.util.Objects;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/** One reservation of a queue pair. It passes the endpoint's calls to the driver, and checks their order. */
final class Lease implements QueuePairPort.Reservation {
    /** In the order in which they come. */
    enum Phase {
        RESERVED,
        PREPARING,
        RUNNING,
        FAILED,
        STOPPING,
        STOPPED,
        FREED
    }

    private final World world;
    private final AuditedPort port;
    private final QueuePairPort.Reservation real;
    private Phase phase = Phase.RESERVED;
    private @Nullable QueuePair agreed;
    private @Nullable Route route;
    private @Nullable Connection owner;
    private long stopAsked;

    Lease(World world, AuditedPort port, QueuePairPort.Reservation real) {
        this.world = world;
        this.port = port;
        this.real = real;
    }

    Phase phase() {
        return phase;
    }

    QueuePair agreed() {
        return Objects.requireNonNull(agreed);
    }

    Route route() {
        return Objects.requireNonNull(route);
    }

    void inherit(QueuePairPort.Survivor survivor) {
        agreed = survivor.queuePair();
        route = survivor.route();
        phase = Phase.RUNNING;
        world.ledger.prepared(this);
    }

    @Override
    public byte[] save() {
        return real.save();
    }

    void claim(Connection connection) {
        world.require(owner == null, () -> this + " has two owners: " + owner + " and " + connection);
        owner = connection;
        port.touched(qpn());
    }

    boolean isEstablished() {
        return owner != null && owner.isEstablished();
    }

    @Override
    public int qpn() {
        return real.qpn();
    }

    @Override
    public CompletionStage<Void> prepare(QueuePair queuePair, Route way) {
        agreed = queuePair;
        route = way;
        move(Phase.PREPARING, phase == Phase.RESERVED);
        return real.prepare(queuePair, way).whenComplete((done, failure) -> {
            move(failure == null ? Phase.RUNNING : Phase.FAILED, phase == Phase.PREPARING);
            if (failure == null) {
                world.ledger.prepared(this);
            }
        });
    }

    @Override
    public CompletionStage<Void> stop() {
        move(Phase.STOPPING, phase == Phase.RUNNING || phase == Phase.FAILED);
        stopAsked = world.loop.nanoTime();
        return real.stop().whenComplete((done, failure) -> move(Phase.STOPPED, phase == Phase.STOPPING));
    }

    @Override
    public void free() {
        move(Phase.FREED, phase == Phase.RESERVED || phase == Phase.STOPPED);
        if (owner != null) {
            long ackTimeout = Timeouts.toNanos(agreed().ackTimeoutExponent());
            world.require(
                    world.loop.nanoTime() - stopAsked >= Math.min(ackTimeout, port.maxTimewait.toNanos()),
                    () -> this + " was freed while its packets could still be on their way");
        }
        port.freed(this);
        real.free();
    }

    private void move(Phase next, boolean legal) {
        Phase before = phase;
        world.note(() -> this + " is " + next);
        world.require(legal, () -> this + " went from " + before + " to " + next);
        phase = next;
        port.touched(qpn());
    }

    @Override
    public String toString() {
        return "QP " + qpn() + " of " + port.host;
    }
}
