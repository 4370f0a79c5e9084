package io.rocecm.capture.analysis.track;

import io.netty.util.collection.LongObjectHashMap;
import io.rocecm.capture.analysis.Analysis;
import io.rocecm.capture.analysis.ConnectionReport;
import io.rocecm.capture.analysis.FindingCode;
import io.rocecm.capture.analysis.Outcome;
import io.rocecm.capture.file.CapturedFrame;
import io.rocecm.capture.packet.Host;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** What the trackers of all protocols share: the clock, the hosts, the findings and the totals. */
public final class Ledger {
    /** Further hosts are analysed too, but nothing is remembered from one of their connections to the next. */
    public static final int MAX_PEERS = 65_536;
    /** Data arrows held for all open connections together. */
    private static final int MAX_DATA_STEPS = 200_000;

    public final LatencyHistogram requestToReply = new LatencyHistogram();
    public final LatencyHistogram replyToReady = new LatencyHistogram();

    final Findings findings = new Findings();
    final List<Consumer<ConnectionReport>> listeners = new ArrayList<>();
    int dataStepsLeft = MAX_DATA_STEPS;
    long connectionOfFrame;

    private final LongObjectHashMap<Peer> peers = new LongObjectHashMap<>();
    private final Map<Outcome, long[]> outcomes = new EnumMap<>(Outcome.class);
    private boolean keepsSteps;
    private long connections;
    private long retransmissions;
    private long frame;
    private long now;
    private boolean timed;

    /** Starts empty. */
    public Ledger() {}

    public void addListener(Consumer<ConnectionReport> listener) {
        listeners.add(listener);
    }

    public void keepSteps() {
        keepsSteps = true;
    }

    public boolean keepsSteps() {
        return keepsSteps;
    }

    public void advanceTo(CapturedFrame next) {
        frame = next.number();
        connectionOfFrame = 0;
        timed = next.hasTime();
        now = timed ? next.timeNanos() : now;
    }

    /** The number of the current frame. */
    public long frame() {
        return frame;
    }

    /** The number of the connection that the current frame was counted for, or 0. */
    public long connectionOfFrame() {
        return connectionOfFrame;
    }

    /** The capture's time in nanoseconds. It may stand still or go back. */
    public long now() {
        return now;
    }

    /** The time from {@code earlier} to the current frame, or -1 if that has none. */
    public long since(long earlier) {
        return timed ? now - earlier : -1;
    }

    public Peer peer(Host host) {
        long key = Keys.of(host.gid().high() + host.lid(), host.gid().low());
        Peer peer = peers.get(key);
        if (peer == null) {
            peer = new Peer(host, key);
            if (peers.size() < MAX_PEERS) {
                peers.put(key, peer);
            }
        }
        return peer;
    }

    /** How many connections have appeared so far. */
    public long connections() {
        return connections;
    }

    /** Records a finding that concerns no connection. Those with equal {@code sameAs} are grouped. */
    public void raise(FindingCode code, long sameAs, Supplier<String> message, long... frames) {
        findings.add(code, code.severity(), sameAs, 0, message, frames);
    }

    public void countRetransmission() {
        retransmissions++;
    }

    long numberConnection() {
        return ++connections;
    }

    void count(Outcome outcome) {
        outcomes.computeIfAbsent(outcome, unused -> new long[1])[0]++;
    }

    public Analysis sumUp(long frames) {
        Map<Outcome, Long> counts = new EnumMap<>(Outcome.class);
        for (Outcome outcome : Outcome.values()) {
            counts.put(outcome, outcomes.getOrDefault(outcome, new long[1])[0]);
        }
        return new Analysis(
                frames,
                counts,
                findings.toList(),
                retransmissions,
                requestToReply.toLatency(),
                replyToReady.toLatency());
    }
}
