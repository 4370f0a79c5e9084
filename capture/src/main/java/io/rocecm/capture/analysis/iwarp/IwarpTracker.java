package io.rocecm.capture.analysis.iwarp;

import io.rocecm.capture.analysis.track.Ledger;
import io.rocecm.capture.analysis.track.Tracker;
import io.rocecm.capture.mpa.Sessions;
import io.rocecm.capture.packet.Packet;
import java.util.function.BooleanSupplier;

/** Follows iWARP connections: MPA on any TCP port, and the SYNs that were probably meant for it. */
public final class IwarpTracker implements Tracker {
    private final FailedOpenings failures;
    private final Sessions sessions;
    private final BooleanSupplier sawRdma;

    /** Starts with no connections. {@code sawRdma} tells whether the capture has held RDMA of any protocol. */
    public IwarpTracker(Ledger ledger, BooleanSupplier sawRdma) {
        this.sawRdma = sawRdma;
        FailedOpenings failed = new FailedOpenings(ledger);
        Fallbacks fallbacks = new Fallbacks();
        failures = failed;
        sessions = new Sessions(
                session -> {
                    failed.noteMpa(session.opening);
                    return MpaConnection.of(ledger, session, fallbacks);
                },
                failed::add);
    }

    @Override
    public boolean accept(Packet packet) {
        if (packet.kind() != Packet.Kind.TCP) {
            return false;
        }
        failures.sawTcpData |= packet.payloadLength() > 0;
        return sessions.accept(packet) != null;
    }

    /** Whether a packet belongs to one of its connections. */
    public boolean follows(Packet packet) {
        return packet.kind() == Packet.Kind.TCP && sessions.find(packet) != null;
    }

    @Override
    public void reportEnded() {
        sessions.retireEnded();
    }

    @Override
    public void finish() {
        sessions.retireAll();
        failures.finish(sawRdma.getAsBoolean());
    }
}
