package io.rocecm.capture.analysis;

import io.rocecm.capture.packet.Host;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;

/**
 * What became of one connection or attempt. Immutable.
 *
 * @param number from 1, in the order of first appearance
 * @param port the server's port, unless the request is missing or names a service without one
 * @param rejectReason the reason code of a REJ
 * @param verdict the outcome in a sentence or two
 * @param retransmissions messages of the handshake or the disconnect that were sent again
 * @param frames the first {@link Finding#MAX_LISTED} frames that set up or end the connection
 * @param findings the first of each kind that concerns it, worst first
 * @param steps empty unless {@link Analyzer#withSteps()} asked for them
 */
public record ConnectionReport(
        long number,
        Protocol protocol,
        End client,
        End server,
        OptionalInt port,
        Outcome outcome,
        OptionalInt rejectReason,
        String verdict,
        long retransmissions,
        long dataPackets,
        List<Long> frames,
        List<Finding> findings,
        List<Step> steps) {
    /**
     * One side.
     *
     * @param terms what it agreed to, as far as the capture shows, in the order of {@link Term}
     */
    public record End(Host host, Map<Term, Long> terms) {
        public End {
            Map<Term, Long> ordered = new EnumMap<>(Term.class);
            ordered.putAll(terms);
            terms = Collections.unmodifiableMap(ordered);
        }
    }

    public ConnectionReport {
        frames = List.copyOf(frames);
        findings = List.copyOf(findings);
        steps = List.copyOf(steps);
    }

    /** The severity of its worst finding, or {@link Severity#NOTE} without any. */
    public Severity severity() {
        return findings.isEmpty() ? Severity.NOTE : findings.get(0).severity();
    }
}
