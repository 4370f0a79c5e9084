package io.rocecm.capture.analysis.iwarp;

import io.rocecm.capture.analysis.ConnectionReport;
import io.rocecm.capture.analysis.Protocol;
import io.rocecm.capture.analysis.Term;
import io.rocecm.capture.analysis.track.Keys;
import io.rocecm.capture.analysis.track.Ledger;
import io.rocecm.capture.analysis.track.Peer;
import io.rocecm.capture.analysis.track.Track;
import io.rocecm.capture.analysis.track.ValueText;
import io.rocecm.capture.mpa.Moment;
import io.rocecm.capture.mpa.Opening;
import java.util.Map;
import java.util.OptionalInt;

/** An iWARP connection as far as TCP's handshake. That is all there is of one whose SYN failed. */
class TcpTrack extends Track {
    final Opening opening;
    final Peer client;
    final Peer server;
    /** The frame that is being judged. TCP's bytes are often understood only when a later one has come. */
    Moment at;

    TcpTrack(Ledger ledger, Opening opening) {
        super(ledger, opening.start.frame(), opening.start.nanos());
        this.opening = opening;
        client = ledger.peer(opening.client);
        server = ledger.peer(opening.server);
        at = opening.start;
    }

    final void addOpening() {
        for (Opening.Step step : opening.steps()) {
            at = step.at();
            addControl(
                    step.kind() == Opening.Kind.SYN, step.repeat(), step.kind().name(), () -> "");
        }
    }

    final String service() {
        return ValueText.address(opening.server, port());
    }

    final long serviceKey() {
        return Keys.of(server.key, opening.port, Protocol.IWARP.id().hashCode());
    }

    final long pathKey() {
        return Keys.of(client.key, server.key, Protocol.IWARP.id().hashCode());
    }

    @Override
    protected final long currentFrame() {
        return at.frame();
    }

    @Override
    protected final long currentNanos() {
        return at.nanos();
    }

    @Override
    protected final Protocol protocol() {
        return Protocol.IWARP;
    }

    @Override
    protected final ConnectionReport.End end(boolean ofClient) {
        return new ConnectionReport.End(ofClient ? opening.client : opening.server, terms(ofClient));
    }

    Map<Term, Long> terms(boolean ofClient) {
        return Map.of();
    }

    @Override
    public final OptionalInt port() {
        return OptionalInt.of(opening.port);
    }

    @Override
    protected final OptionalInt rejectReason() {
        return OptionalInt.empty();
    }
}
