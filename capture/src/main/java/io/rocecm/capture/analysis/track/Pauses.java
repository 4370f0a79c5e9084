package io.rocecm.capture.analysis.track;

import io.rocecm.api.MacAddress;
import io.rocecm.capture.analysis.FindingCode;
import io.rocecm.capture.analysis.Severity;
import io.rocecm.capture.packet.Layer;
import io.rocecm.capture.packet.Packet;
import io.rocecm.codec.frame.Ethernet;
import io.rocecm.codec.frame.Ipv4;
import io.rocecm.codec.frame.Ipv6;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;

/** Follows PFC and link-level pause frames: who sent them, and for how long each priority was held. */
public final class Pauses {
    /** Stands for a flow's priority if its packets do not show one, and for that of a link-level pause. */
    static final int ANY = 8;

    private static final int LINK_PAUSE = 0x0001;
    private static final int PRIORITY_PAUSE = 0x0101;
    private static final int MAX_SENDERS = 1024;

    /** A quantum is 512 bit times. Captures do not tell the speed, so this is for 10 Gb/s, and an upper bound. */
    private static final double QUANTUM_NANOS = 51.2;

    /** A sender that holds a priority for this long, and for most of its time, is a storm whatever the flows show. */
    private static final long STORM_NANOS = 100_000_000;

    /** Packets that are on their way still arrive for this long after a pause frame. */
    private static final long REACTION_NANOS = 20_000;

    /** Adds up the time in which something was held. */
    private static final class Clock {
        long total;
        long until;
        long renewedAt;

        void hold(long now, long nanos) {
            total = at(now) + nanos;
            until = now + nanos;
            renewedAt = now;
        }

        long at(long now) {
            return total == 0 ? 0 : total - Math.min(Math.max(until - now, 0), total);
        }
    }

    private record Source(long mac, int priority) {}

    private static final class History {
        final Clock clock = new Clock();
        long firstFrame;
        long firstNanos;
        long lastNanos;
        long frames;
        boolean harmful;
    }

    private final Ledger ledger;
    private final Clock[] clocks = new Clock[ANY + 1];
    private final Map<Source, History> histories = new LinkedHashMap<>();

    Pauses(Ledger ledger) {
        this.ledger = ledger;
        Arrays.setAll(clocks, unused -> new Clock());
    }

    /** By the VLAN tag, or else by the usual mapping of the DSCP. */
    static int priorityOf(Packet packet) {
        int tagged = packet.has(Layer.VLAN) ? (packet.bytes()[packet.offset(Layer.VLAN)] & 0xFF) >> 5 : 0;
        int priority = tagged != 0 ? tagged : trafficClass(packet) >> 5;
        return priority == 0 ? ANY : priority;
    }

    /** The DSCP and the two ECN bits. */
    public static int trafficClass(Packet packet) {
        return packet.getInt(Layer.IPV4, Ipv4.TRAFFIC_CLASS) | packet.getInt(Layer.IPV6, Ipv6.TRAFFIC_CLASS);
    }

    /** For how long the priority has been held so far. */
    long total(int priority) {
        return clocks[priority].at(ledger.now());
    }

    /** Whether a sender that went on until that time can still have been stopped by the latest pause of the priority. */
    boolean mayHaveStopped(int priority, long sentNanos) {
        return sentNanos - clocks[priority].renewedAt <= REACTION_NANOS;
    }

    /** Takes a MAC control frame. */
    public void accept(Packet packet) {
        int at = packet.offset(Layer.MAC_CONTROL);
        ByteBuffer frame =
                ByteBuffer.wrap(packet.bytes(), at, packet.endOffset() - at).slice();
        long mac = packet.get(Layer.ETHERNET, Ethernet.SOURCE);
        if (frame.getChar(0) == LINK_PAUSE) {
            long nanos = record(new Source(mac, ANY), frame.getChar(2));
            Arrays.stream(clocks).forEach(clock -> clock.hold(ledger.now(), nanos));
        } else if (frame.getChar(0) == PRIORITY_PAUSE && frame.limit() >= 4 + 2 * ANY) {
            long longest = 0;
            for (int priority = 0; priority < ANY; priority++) {
                if ((frame.get(3) >> priority & 1) != 0) {
                    clocks[priority].hold(
                            ledger.now(), record(new Source(mac, priority), frame.getChar(4 + 2 * priority)));
                }
                longest = Math.max(longest, clocks[priority].until - ledger.now());
            }
            clocks[ANY].hold(ledger.now(), longest);
        }
    }

    private long record(Source source, int quanta) {
        long nanos = (long) (quanta * QUANTUM_NANOS);
        History history = histories.get(source);
        if (history == null && quanta > 0 && histories.size() < MAX_SENDERS) {
            history = new History();
            history.firstFrame = ledger.frame();
            history.firstNanos = ledger.now();
            histories.put(source, history);
        }
        if (history != null) {
            history.clock.hold(ledger.now(), nanos);
            history.lastNanos = ledger.now();
            history.frames += quanta > 0 ? 1 : 0;
        }
        return nanos;
    }

    /** Blames those who paused the priority since that time, and tells whether anyone did. */
    public boolean blame(int priority, long sinceNanos) {
        boolean any = false;
        for (Map.Entry<Source, History> entry : histories.entrySet()) {
            int paused = entry.getKey().priority();
            if ((paused == priority || paused == ANY || priority == ANY) && entry.getValue().clock.until > sinceNanos) {
                entry.getValue().harmful = true;
                any = true;
            }
        }
        return any;
    }

    /** Call it after every flow has been judged. */
    public void finish() {
        histories.forEach((source, history) -> {
            long span = history.lastNanos - history.firstNanos;
            long held = history.clock.total;
            boolean storm = held > STORM_NANOS && held > span / 2;
            ledger.raise(
                    FindingCode.PAUSED,
                    history.harmful || storm ? Severity.WARNING : Severity.NOTE,
                    Keys.of(source.mac(), source.priority()),
                    () -> new MacAddress(source.mac()) + " paused "
                            + (source.priority() == ANY ? "the whole link" : "priority " + source.priority()) + " with "
                            + ValueText.count(history.frames, "frame") + " over " + ValueText.time(span)
                            + ". At 10 Gb/s they hold it for "
                            + ValueText.time(held) + "." + (history.harmful ? " A flow was waiting meanwhile." : ""),
                    history.firstFrame);
        });
    }
}
