package io.rocecm.capture.analysis.iwarp;

import io.rocecm.capture.analysis.FindingCode;
import io.rocecm.capture.analysis.Outcome;
import io.rocecm.capture.analysis.track.Ledger;
import io.rocecm.capture.analysis.track.ValueText;
import io.rocecm.capture.mpa.Opening;
import io.rocecm.capture.packet.Host;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.OptionalInt;
import java.util.Set;
import java.util.function.Supplier;

/**
 * Judges the SYNs that were refused or never answered. A SYN does not say what it was for, so the rest of the capture
 * has to, and most are judged only at its end.
 */
final class FailedOpenings {
    private static final int MAX_UNDECIDED = 50_000;
    private static final int FIRST_UNPRIVILEGED_PORT = 1024;
    /** SMB Direct, rping, librdmacm's examples and NFS over RDMA. NVMe's 4420 serves plain TCP too. */
    private static final Set<Integer> RDMA_PORTS = Set.of(5445, 7174, 7471, 20_049);

    private record Service(Host server, int port) {}

    private record Path(Host client, Host server) {}

    boolean sawTcpData;

    private final Ledger ledger;
    private final Set<Service> mpaServices = new HashSet<>();
    private final Set<Path> mpaPaths = new HashSet<>();
    private final List<Opening> undecided = new ArrayList<>();
    private boolean overflowed;

    FailedOpenings(Ledger ledger) {
        this.ledger = ledger;
    }

    void noteMpa(Opening opening) {
        if (mpaServices.size() < Ledger.MAX_PEERS) {
            mpaServices.add(new Service(opening.server, opening.port));
        }
        if (mpaPaths.size() < Ledger.MAX_PEERS) {
            mpaPaths.add(new Path(opening.client, opening.server));
        }
    }

    void add(Opening opening) {
        if (isForMpa(opening)) {
            report(opening, true, "");
        } else if (undecided.size() < MAX_UNDECIDED) {
            undecided.add(opening);
        } else {
            overflowed = true;
        }
    }

    private boolean isForMpa(Opening opening) {
        return RDMA_PORTS.contains(opening.port) || mpaServices.contains(new Service(opening.server, opening.port));
    }

    void finish(boolean sawRdma) {
        long before = ledger.connections();
        undecided.forEach(opening -> decide(opening, sawRdma));
        if (overflowed && ledger.connections() > before) {
            ledger.raise(
                    FindingCode.ANALYSIS_LIMIT,
                    MAX_UNDECIDED,
                    () -> "More than " + MAX_UNDECIDED + " SYNs failed on ports that had not shown MPA. The later "
                            + "ones are not counted.");
        }
    }

    private void decide(Opening opening, boolean sawRdma) {
        boolean possible = opening.port >= FIRST_UNPRIVILEGED_PORT;
        if (isForMpa(opening)) {
            report(opening, true, "");
        } else if (possible && !sawRdma && !sawTcpData) {
            report(opening, true, " It is taken for iWARP, since the capture holds no other connection.");
        } else if (possible && mpaPaths.contains(new Path(opening.client, opening.server))) {
            report(opening, false, " It is taken for iWARP, which these hosts speak on another port.");
        } else if (possible && !sawRdma) {
            ledger.raise(
                    FindingCode.FAILED_TCP,
                    0,
                    () -> "A TCP connection to " + ValueText.address(opening.server, OptionalInt.of(opening.port))
                            + " could not be opened. Nothing shows whether it was meant for iWARP.",
                    opening.start.frame());
        }
    }

    private void report(Opening opening, boolean certain, String doubt) {
        TcpTrack track = new TcpTrack(ledger, opening);
        track.addOpening();
        boolean refused = opening.count(Opening.Kind.RST) > 0;
        Supplier<String> text = () -> (refused
                        ? "Nothing listens on " + track.service() + ": its TCP refused the SYN."
                        : track.service() + " did not answer a repeated SYN from " + track.client + ".")
                + doubt;
        track.raiseOrWarn(
                certain,
                refused ? FindingCode.NO_LISTENER : FindingCode.UNANSWERED,
                track.serviceKey(),
                text,
                refused ? track.at.frame() : track.firstFrame);
        track.report(refused ? Outcome.REJECTED : Outcome.UNANSWERED, text);
    }
}
