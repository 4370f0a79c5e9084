package io.rocecm.capture.analysis.iwarp;

import io.rocecm.capture.analysis.track.Ledger;
import io.rocecm.capture.mpa.Observer;
import io.rocecm.capture.mpa.Session;
import io.rocecm.capture.mpa.Sessions;
import io.rocecm.capture.packet.Packet;
import org.jspecify.annotations.Nullable;

/** Follows iWARP connections: MPA on any TCP port, and the SYNs that were probably meant for it. */
public final class IwarpTracker {
    private final FailedOpenings failures;
    private final Sessions sessions;
    private @Nullable Session latest;
    private Observer listener = (from, at, event) -> {};

    /** Starts with no connections. */
    public IwarpTracker(Ledger ledger) {
        FailedOpenings failed = new FailedOpenings(ledger);
        Fallbacks fallbacks = new Fallbacks();
        failures = failed;
        sessions = new Sessions(
                session -> {
                    failed.noteMpa(session.opening);
                    return MpaConnection.of(ledger, session, fallbacks, listener);
                },
                failed::add);
    }

    /** Takes a TCP segment, and tells whether it belongs to an MPA connection. A copy changes nothing. */
    public boolean accept(Packet segment) {
        failures.sawTcpData |= segment.payloadLength() > 0;
        latest = segment.isCopy() ? sessions.find(segment) : sessions.accept(segment);
        return latest != null;
    }

    /** The MPA connection of the latest segment. */
    public @Nullable Session latest() {
        return latest;
    }

    /** The number of that connection, or 0. */
    public long latestNumber() {
        return latest != null && latest.observer() instanceof MpaConnection connection ? connection.number : 0;
    }

    /** Lets an observer hear the events of every connection that starts from now on. */
    public void listen(Observer listener) {
        this.listener = listener;
    }

    public void reportEnded() {
        sessions.retireEnded();
    }

    /** {@code sawRdma} tells whether the capture has held RDMA of any protocol. */
    public void finish(boolean sawRdma) {
        sessions.retireAll();
        failures.finish(sawRdma);
    }
}
