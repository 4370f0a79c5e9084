package io.rocecm.capture.analysis.track;

import io.rocecm.capture.analysis.ConnectionReport;
import io.rocecm.capture.analysis.Finding;
import io.rocecm.capture.analysis.FindingCode;
import io.rocecm.capture.analysis.Outcome;
import io.rocecm.capture.analysis.Protocol;
import io.rocecm.capture.analysis.Severity;
import io.rocecm.capture.analysis.Step;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.OptionalInt;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A connection that is being followed: the part that is the same for every protocol. */
public abstract class Track {
    private static final int FIRST_DATA_STEPS = 12;
    private static final int MAX_DATA_STEPS = 32;
    private static final int MAX_CONTROL_STEPS = 48;

    public final Ledger ledger;
    public final long number;
    public final long firstFrame;
    public final long firstNanos;

    // The links of its TrackQueue.
    @Nullable
    TrackQueue<?> queue;

    @Nullable
    Track older;

    @Nullable
    Track newer;

    long lastNanos;

    private final Lowest frames = new Lowest();
    private List<Finding> findings = List.of();
    private @Nullable List<Step> steps;
    private int dataSteps;
    private long notableFrame;
    private long retransmissions;
    private long dataPackets;

    /** Starts at the ledger's current frame. */
    protected Track(Ledger ledger) {
        this(ledger, ledger.frame(), ledger.now());
    }

    protected Track(Ledger ledger, long firstFrame, long firstNanos) {
        this.ledger = ledger;
        number = ledger.numberConnection();
        this.firstFrame = firstFrame;
        this.firstNanos = firstNanos;
        steps = ledger.keepsSteps() ? new ArrayList<>(5) : null;
    }

    protected abstract Protocol protocol();

    protected abstract ConnectionReport.End end(boolean client);

    public abstract OptionalInt port();

    protected abstract OptionalInt rejectReason();

    /** The frame that is being judged, which need not be the latest. */
    protected long currentFrame() {
        return ledger.frame();
    }

    protected long currentNanos() {
        return ledger.now();
    }

    /** When it was last put in a queue. */
    public final long lastNanos() {
        return lastNanos;
    }

    /** Records a finding with its usual severity. Those with equal {@code sameAs} are grouped across connections. */
    public final void raise(FindingCode code, long sameAs, Supplier<String> message, long... shownBy) {
        raise(code, code.severity(), sameAs, message, shownBy);
    }

    /** Like {@link #raise}, but as a warning unless {@code certain}. */
    public final void raiseOrWarn(
            boolean certain, FindingCode code, long sameAs, Supplier<String> message, long... shownBy) {
        raise(code, certain ? code.severity() : Severity.WARNING, sameAs, message, shownBy);
    }

    public final void raise(
            FindingCode code, Severity severity, long sameAs, Supplier<String> message, long... shownBy) {
        ledger.findings.add(code, severity, sameAs, number, message, shownBy);
        if (ledger.listeners.isEmpty()) {
            return;
        }
        for (Finding finding : findings) {
            if (finding.code() == code && finding.severity() == severity) {
                return;
            }
        }
        markNotable();
        List<Long> listed = Arrays.stream(shownBy).boxed().toList();
        Finding finding = new Finding(code, severity, message.get(), 1, listed, List.of(number));
        findings = Stream.concat(findings.stream(), Stream.of(finding))
                .sorted(Findings.WORST_FIRST)
                .toList();
    }

    /** Gives the current frame an arrow even if it is not among the first data packets. */
    public final void markNotable() {
        notableFrame = currentFrame();
    }

    /** Counts the current frame as one that sets up or ends the connection. */
    public final void addControl(boolean fromClient, boolean repeat, String name, Supplier<String> detail) {
        ledger.connectionOfFrame = number;
        ledger.frameIsFromClient = fromClient;
        frames.add(currentFrame());
        if (repeat) {
            retransmissions++;
            ledger.countRetransmission();
        }
        if (steps != null && steps.size() - dataSteps < MAX_CONTROL_STEPS) {
            steps.add(step(fromClient, repeat ? Step.Kind.REPEAT : Step.Kind.CONTROL, name, detail));
        }
    }

    /** Claims the current frame, which changes nothing in the connection. */
    public final void addProbe() {
        ledger.connectionOfFrame = number;
        ledger.frameIsProbe = true;
    }

    /** Counts the current frame as data, once it has been checked. */
    public final void addData(boolean fromClient, Object name, Supplier<String> detail) {
        ledger.connectionOfFrame = number;
        dataPackets++;
        ledger.frameIsFromClient = fromClient;
        int limit = notableFrame == currentFrame() ? MAX_DATA_STEPS : FIRST_DATA_STEPS;
        if (steps != null && dataSteps < limit && ledger.dataStepsLeft > 0) {
            dataSteps++;
            ledger.dataStepsLeft--;
            steps.add(step(fromClient, Step.Kind.DATA, name.toString(), detail));
        }
    }

    private Step step(boolean fromClient, Step.Kind kind, String name, Supplier<String> detail) {
        return new Step(currentFrame(), currentNanos() - firstNanos, fromClient, kind, name, detail.get());
    }

    /** Ends the connection's analysis. Call it once, after its last finding. */
    public final void report(Outcome outcome, Supplier<String> verdict) {
        ledger.count(outcome);
        ledger.dataStepsLeft += dataSteps;
        if (ledger.listeners.isEmpty()) {
            return;
        }
        ConnectionReport report = new ConnectionReport(
                number,
                protocol(),
                end(true),
                end(false),
                port(),
                outcome,
                rejectReason(),
                verdict.get(),
                retransmissions,
                dataPackets,
                frames.toList(),
                findings,
                steps == null ? List.of() : steps);
        steps = null;
        ledger.listeners.forEach(listener -> listener.accept(report));
    }
}
