package io.rocecm.capture.analysis;

import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The result for a whole capture. Immutable.
 *
 * @param frames all of them, other traffic too
 * @param outcomes a count for every outcome, in their order
 * @param findings worst first
 * @param retransmissions messages of handshakes and disconnects that were sent again
 * @param requestToReply how long servers took, such as from REQ to REP
 * @param replyToReady how long clients took, such as from REP to RTU
 */
public record Analysis(
        long frames,
        Map<Outcome, Long> outcomes,
        List<Finding> findings,
        long retransmissions,
        Optional<Latency> requestToReply,
        Optional<Latency> replyToReady) {
    public Analysis {
        outcomes = Collections.unmodifiableMap(new EnumMap<>(outcomes));
        findings = List.copyOf(findings);
    }

    /** How many connections and attempts there were. */
    public long connections() {
        return outcomes.values().stream().mapToLong(Long::longValue).sum();
    }

    /** How many findings have this severity. A finding counts once, however often it occurred. */
    public long count(Severity severity) {
        return findings.stream()
                .filter(finding -> finding.severity() == severity)
                .count();
    }
}
