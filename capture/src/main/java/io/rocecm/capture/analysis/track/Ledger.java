package io.rocecm.capture.analysis.track;

import io.netty.util.collection.LongObjectHashMap;
import io.rocecm.capture.analysis.Analysis;
import io.rocecm.capture.analysis.ConnectionReport;
import io.rocecm.capture.analysis.FindingCode;
import io.rocecm.capture.analysis.FlowReport;
import io.rocecm.capture.analysis.Outcome;
import io.rocecm.capture.analysis.Severity;
import io.rocecm.capture.analysis.Traffic;
import io.rocecm.capture.file.CapturedFrame;
import io.rocecm.capture.packet.Host;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** What the trackers of all protocols share: the clock, the hosts, the findings and the totals. */
public final class Ledger {
    /** Further hosts are analysed too, but nothing is remembered from one of their connections to the next. */
    public static final int MAX_PEERS = 65_536;
    /** Data arrows held for all open connections together. */
    private static final int MAX_DATA_STEPS = 200_000;

    /** Flows that are traced from their start. As many again are traced from their first fault. */
    private static final int MAX_TRACES = 1000;

    public final LatencyHistogram requestToReply = new LatencyHistogram();
    public final LatencyHistogram replyToReady = new LatencyHistogram();

    public final Pauses pauses = new Pauses(this);

    final Findings findings = new Findings();
    final List<Consumer<ConnectionReport>> listeners = new ArrayList<>();
    int dataStepsLeft = MAX_DATA_STEPS;
    long connectionOfFrame;
    boolean frameIsFromClient;
    boolean frameIsProbe;
    int flowOfFrame;

    private final LongObjectHashMap<Peer> peers = new LongObjectHashMap<>();
    private final Map<Outcome, long[]> outcomes = new EnumMap<>(Outcome.class);
    private final List<Consumer<FlowReport>> flowListeners = new ArrayList<>();
    private boolean keepsSteps;
    private int traces;
    private long flows;
    private long resentPackets;
    private long congestionNotices;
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

    public void addFlowListener(Consumer<FlowReport> listener) {
        flowListeners.add(listener);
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
        frameIsProbe = false;
        flowOfFrame = -1;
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

    /** Whether that connection's client sent the current frame. */
    public boolean frameIsFromClient() {
        return frameIsFromClient;
    }

    /** Whether the current frame only keeps its connection alive. */
    public boolean frameIsProbe() {
        return frameIsProbe;
    }

    /** The queue pair of the flow that the current frame was counted for, or -1. */
    public int flowOfFrame() {
        return flowOfFrame;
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
        long key = keyOf(host);
        Peer peer = peers.get(key);
        if (peer == null) {
            peer = new Peer(host, key);
            if (peers.size() < MAX_PEERS) {
                peers.put(key, peer);
            }
        }
        return peer;
    }

    private static long keyOf(Host host) {
        return Keys.of(host.gid().high() + host.lid(), host.gid().low());
    }

    /** The host, if it has sent or been sent RDMA traffic. */
    public @Nullable Peer knownPeer(Host host) {
        return peers.get(keyOf(host));
    }

    /** How many connections have appeared so far. */
    public long connections() {
        return connections;
    }

    /** Records a finding that concerns no connection. Those with equal {@code sameAs} are grouped. */
    public void raise(FindingCode code, long sameAs, Supplier<String> message, long... frames) {
        raise(code, code.severity(), sameAs, message, frames);
    }

    public void raise(FindingCode code, Severity severity, long sameAs, Supplier<String> message, long... frames) {
        findings.add(code, severity, sameAs, 0, message, frames);
    }

    /** Adds a sentence to a finding that was raised before the evidence for it came. */
    public void amend(FindingCode code, long sameAs, String sentence) {
        findings.amend(code, sameAs, sentence);
    }

    public boolean hasRaised(FindingCode code) {
        return findings.has(code);
    }

    @Nullable
    FlowTrace newTrace(boolean forAFault) {
        if (!keepsSteps || traces >= (forAFault ? 2 * MAX_TRACES : MAX_TRACES)) {
            return null;
        }
        traces++;
        return new FlowTrace();
    }

    /** Ends a flow's analysis. */
    public void report(FlowMeter flow) {
        flows++;
        traces -= flow.trace() == null ? 0 : 1;
        flowListeners.forEach(listener -> listener.accept(flow));
    }

    void countResent() {
        resentPackets++;
    }

    public void countCongestionNotice() {
        congestionNotices++;
    }

    public Traffic traffic() {
        return new Traffic(flows, resentPackets, congestionNotices);
    }

    public long resentPackets() {
        return resentPackets;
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
        if (flows > 1) {
            findings.amendAll(FindingCode.HEAVY_LOSS, "All flows together resent " + resentPackets + " packets.");
        }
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
