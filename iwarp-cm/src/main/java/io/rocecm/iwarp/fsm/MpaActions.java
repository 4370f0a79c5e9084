package io.rocecm.iwarp.fsm;

import io.rocecm.api.Ending;
import io.rocecm.api.ServiceAddress;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** One connection's variables, and the actions that its transitions share. */
final class MpaActions {
    static final Runnable NOTHING = () -> {};

    /** Long enough for the peer to read our last words and close. The kernel goes on resending them afterwards. */
    private static final Duration LINGER = Duration.ofSeconds(1);

    final MpaSettings settings;
    final MpaHost host;
    final ServiceAddress peer;
    final MpaEndings endings;
    Owner owner;
    /** Read by any thread. */
    volatile MpaState state = MpaState.IDLE;

    boolean finSent;
    boolean finReceived;
    /** What the owner will be told, from the moment that the connection is on its way out. */
    private @Nullable Ending ending;

    MpaActions(MpaSettings settings, MpaHost host, Owner owner, ServiceAddress peer) {
        this.settings = settings;
        this.host = host;
        this.owner = owner;
        this.peer = peer;
        endings = new MpaEndings(peer);
    }

    void enter(MpaState next) {
        state = next;
        host.entered(next);
    }

    void enter(MpaState next, Duration limit) {
        enter(next);
        host.startTimer(limit);
    }

    void send(MpaStep step, byte[] bytes) {
        host.record(step);
        host.write(List.of(bytes).iterator(), NOTHING);
    }

    void sendFin(MpaState next) {
        host.record(MpaStep.SENT_FIN);
        host.shutdownOutput();
        enter(next);
    }

    /** A fault while closing replaces the reason for closing. */
    void leaveWith(Ending reason) {
        ending = reason;
    }

    Ending ending() {
        return Objects.requireNonNull(ending);
    }

    void linger() {
        sendFin(MpaState.LINGERING);
        host.setReading(true);
        host.startTimer(LINGER);
    }

    void closeIfBothFinsPassed() {
        if (finSent && finReceived) {
            close(ending());
        }
    }

    void close(Ending reason) {
        host.close();
        finish(reason);
    }

    void reset(Ending reason) {
        host.record(MpaStep.SENT_RESET);
        host.reset();
        finish(reason);
    }

    private void finish(Ending reason) {
        host.stopTimer();
        enter(MpaState.CLOSED);
        owner.stopQueuePair();
        owner.ended(reason);
    }
}
