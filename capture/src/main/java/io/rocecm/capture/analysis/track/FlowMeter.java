package io.rocecm.capture.analysis.track;

import io.rocecm.capture.analysis.FlowReport;
import io.rocecm.capture.analysis.Severity;
import io.rocecm.capture.packet.Host;
import io.rocecm.capture.packet.Layer;
import io.rocecm.capture.packet.Packet;
import io.rocecm.codec.frame.Aeth;
import io.rocecm.codec.frame.Bth;
import io.rocecm.codec.frame.Opcode;
import java.time.Duration;
import java.util.Optional;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** Counts a flow's packets and bytes, and books each wait to its cause. Positions count PSNs from the flow's start. */
public final class FlowMeter implements FlowReport {
    /** A sender that takes longer than this to act on a NAK has ignored it, and waited for its timer. */
    private static final long NAK_REACTION_NANOS = 30_000_000;

    private static final long NONE = Long.MIN_VALUE;

    private final Ledger ledger;
    private final Host source;
    private final Host destination;
    private final int qpn;
    private final long connection;
    private final Seen requests = new Seen();
    private final Seen responses = new Seen();

    private @Nullable FlowTrace trace;
    private Severity severity = Severity.NOTE;
    private int priority;
    private long firstFrame;
    private long firstNanos;
    private long lastNanos;
    private long lastDataNanos;
    private long packets;
    private long resent;
    private long resentAfterRnr;
    private long bytes;
    private long previous = NONE;
    private boolean wentBack;

    // The wait that is running: since the last progress, NAK or resend.
    private long waitNanos;
    private long pausedAtWait;
    private boolean askedToResend;
    private boolean awaitsReceiver;
    private long notReadyAt = NONE;
    private boolean recovering;

    private long timeouts;
    private long timeoutNanos;
    private long rnrNanos;
    private long pausedAtLast;
    private long pausedNanos;

    // One request at a time is timed.
    private long timed = NONE;
    private long timedNanos;
    private long latencySum;
    private long latencies;

    /** {@code connection} is 0 without a handshake. */
    public FlowMeter(Ledger ledger, Host source, Host destination, int qpn, long connection) {
        this.ledger = ledger;
        this.source = source;
        this.destination = destination;
        this.qpn = qpn;
        this.connection = connection;
    }

    /** Counts a request that takes the positions up to but without {@code end}, and tells whether it was resent. */
    public boolean request(Packet packet, long position, long end) {
        if (firstFrame == 0) {
            start(packet);
        }
        Seen.Novelty novelty = requests.add(position, end);
        boolean back = position <= previous;
        // A packet that was only overtaken comes without a NAK or a silence before it.
        if (back && (novelty == Seen.Novelty.REPEAT || askedToResend || waited() > NAK_REACTION_NANOS)) {
            goBack(position);
        } else if (novelty == Seen.Novelty.NEW) {
            recovering = false;
            if (!awaitsReceiver) {
                beginWait();
            }
            if (timed == NONE && packet.get(Layer.BTH, Bth.ACK_REQUEST) != 0) {
                timed = position;
                timedNanos = ledger.now();
            }
        }
        wentBack |= novelty != Seen.Novelty.NEW;
        previous = position;
        return count(packet, position, novelty);
    }

    private void start(Packet packet) {
        firstFrame = ledger.frame();
        firstNanos = ledger.now();
        lastNanos = firstNanos;
        priority = Pauses.priorityOf(packet);
        pausedAtLast = ledger.pauses.total(priority);
        trace = ledger.newTrace(false);
    }

    private void goBack(long position) {
        long waited = Math.max(waited() - (ledger.pauses.total(priority) - pausedAtWait), 0);
        if (awaitsReceiver) {
            rnrNanos += waited;
        } else if (!askedToResend || waited > NAK_REACTION_NANOS) {
            timeouts++;
            timeoutNanos += waited;
        }
        if (!awaitsReceiver && position > notReadyAt) {
            notReadyAt = NONE;
        }
        if (!recovering && !askedToResend) {
            markFault();
        }
        recovering = true;
        askedToResend = false;
        awaitsReceiver = false;
        timed = NONE;
        beginWait();
    }

    private long waited() {
        return ledger.now() - waitNanos;
    }

    private void beginWait() {
        waitNanos = ledger.now();
        pausedAtWait = ledger.pauses.total(priority);
    }

    private boolean count(Packet packet, long position, Seen.Novelty novelty) {
        boolean again = novelty == Seen.Novelty.REPEAT || (novelty == Seen.Novelty.FILLS_A_HOLE && recovering);
        int fresh = novelty == Seen.Novelty.REPEAT ? 0 : packet.payloadLength();
        packets++;
        bytes += fresh;
        if (again) {
            resent++;
            resentAfterRnr += isAfterRnr() ? 1 : 0;
            ledger.countResent();
        }
        note(packet, position, again ? FlowTrace.Kind.RESENT : FlowTrace.Kind.NEW, fresh);
        lastDataNanos = lastNanos;
        return again;
    }

    private void note(Packet packet, long position, FlowTrace.Kind kind, int fresh) {
        long held = ledger.pauses.total(priority);
        // A flow that has gone on sending shows that the pause is over, as on a faster link, or was for another port.
        boolean paused = held > pausedAtLast && ledger.pauses.mayHaveStopped(priority, lastDataNanos);
        pausedNanos += paused ? held - pausedAtLast : 0;
        pausedAtLast = held;
        lastNanos = Math.max(lastNanos, ledger.now());
        ledger.flowOfFrame = qpn;
        if (trace != null) {
            trace.add(packet, lastNanos - firstNanos, position, kind, fresh, paused);
        }
    }

    /** Counts an answer of any kind. It is {@code progress} if it answers something for the first time. */
    public void response(Packet packet, long position, boolean progress) {
        int syndrome = packet.getInt(Layer.AETH, Aeth.SYNDROME);
        if (syndrome > Aeth.ACK) {
            nak(syndrome, position);
            note(packet, position, FlowTrace.Kind.NAK, 0);
            return;
        }
        if (progress && !awaitsReceiver) {
            beginWait();
        }
        if (progress && timed != NONE && position >= timed) {
            latencySum += Math.max(ledger.now() - timedNanos, 0);
            latencies++;
            timed = NONE;
        }
        Opcode.Operation operation = packet.opcode().operation();
        if (operation == Opcode.Operation.ACKNOWLEDGE || operation == Opcode.Operation.ATOMIC_ACKNOWLEDGE) {
            note(packet, position, FlowTrace.Kind.ACK, 0);
        } else {
            Seen.Novelty novelty = responses.add(position, position + 1);
            // Without a handshake, a repeat that this flow never asked for is another flow's response with the same
            // PSN.
            boolean foreign = novelty == Seen.Novelty.REPEAT && connection == 0 && !wentBack;
            count(packet, position, foreign ? Seen.Novelty.NEW : novelty);
        }
    }

    private void nak(int syndrome, long position) {
        boolean notReady = (syndrome & ~Aeth.ACK) == Aeth.RNR_NAK;
        if (notReady || position != notReadyAt) {
            awaitsReceiver = notReady;
            notReadyAt = notReady ? position : NONE;
            beginWait();
        }
        askedToResend = true;
        markFault();
    }

    /** Whether what is being resent was refused for want of a buffer, and not lost. */
    public boolean isAfterRnr() {
        return notReadyAt != NONE;
    }

    /** Keeps the packets around the current one for the page. */
    public void markFault() {
        if (trace == null) {
            trace = ledger.newTrace(true);
        }
        if (trace != null) {
            trace.markFault(ledger.frame());
        }
    }

    public void noteFinding(Severity found) {
        severity = found.compareTo(severity) < 0 ? found : severity;
    }

    public long lastNanos() {
        return lastNanos;
    }

    public long timeouts() {
        return timeouts;
    }

    public long resentAfterLoss() {
        return resent - resentAfterRnr;
    }

    public int priority() {
        return priority;
    }

    public @Nullable FlowTrace trace() {
        return trace;
    }

    @Override
    public String verdict() {
        long most = Math.max(timeoutNanos, Math.max(rnrNanos, pausedNanos));
        long whole = lastNanos - firstNanos;
        if (most == 0 || whole == 0) {
            return "No time was lost to timeouts, RNR waits or pauses.";
        }
        String cause = most == timeoutNanos ? "timeouts" : most == rnrNanos ? "RNR waits" : "pauses";
        return (2 * most > whole ? "Most of the time passed in " : "The largest loss of time was to ") + cause + ": "
                + ValueText.time(most) + " of " + ValueText.time(whole) + " (" + ValueText.percent(most, whole) + ").";
    }

    @Override
    public Host source() {
        return source;
    }

    @Override
    public Host destination() {
        return destination;
    }

    @Override
    public int qpn() {
        return qpn;
    }

    @Override
    public OptionalLong connection() {
        return connection == 0 ? OptionalLong.empty() : OptionalLong.of(connection);
    }

    @Override
    public long firstFrame() {
        return firstFrame;
    }

    @Override
    public long packets() {
        return packets;
    }

    @Override
    public long resentPackets() {
        return resent;
    }

    @Override
    public long bytes() {
        return bytes;
    }

    @Override
    public Duration duration() {
        return Duration.ofNanos(lastNanos - firstNanos);
    }

    @Override
    public double goodput() {
        return lastNanos == firstNanos ? 0 : 8e9 * (double) bytes / (double) (lastNanos - firstNanos);
    }

    @Override
    public Optional<Duration> ackLatency() {
        return latencySum == 0 ? Optional.empty() : Optional.of(Duration.ofNanos(latencySum / latencies));
    }

    @Override
    public Duration lostToTimeouts() {
        return Duration.ofNanos(timeoutNanos);
    }

    @Override
    public Duration lostToRnrWaits() {
        return Duration.ofNanos(rnrNanos);
    }

    @Override
    public Duration lostToPauses() {
        return Duration.ofNanos(pausedNanos);
    }

    @Override
    public Severity severity() {
        return severity;
    }
}
