package io.rocecm.capture.analysis;

import io.rocecm.capture.analysis.track.Ledger;
import io.rocecm.capture.analysis.track.ValueText;
import io.rocecm.capture.file.CapturedFrame;
import io.rocecm.capture.packet.Host;
import io.rocecm.capture.packet.Packet;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** In a capture from several taps, finds the packets that passed one tap and not another. */
final class TapLosses {
    private static final int MAX_TAPS = 8;
    private static final int MAX_DIRECTIONS = 4096;

    /** How many frames later a packet's last copy may come. */
    private static final int WINDOW = 1 << 17;

    private record Ends(Host source, Host destination) {}

    /** What was sent from one host to another. Its tables are by the tap that has a packet, and then by the other. */
    private static final class Direction {
        final boolean[][] shared = new boolean[MAX_TAPS][MAX_TAPS];
        final long[][] missing = new long[MAX_TAPS][MAX_TAPS];
        final long[][] firstMissing = new long[MAX_TAPS][MAX_TAPS];
        boolean resent;
    }

    private static final class Sending {
        final long frame;
        final Direction direction;
        final boolean resent;

        /** A bit for each tap. */
        int taps;

        Sending(long frame, Direction direction, boolean resent) {
            this.frame = frame;
            this.direction = direction;
            this.resent = resent;
        }
    }

    private final Ledger ledger;
    private final List<Integer> taps = new ArrayList<>();
    private final long[] firstFrames = new long[MAX_TAPS];
    private final long[] lastFrames = new long[MAX_TAPS];
    private final Map<Ends, Direction> directions = new LinkedHashMap<>();
    private @Nullable Sending[] window = {};
    private int latestId;
    private int latestTap = -1;
    private long resentBefore;

    TapLosses(Ledger ledger) {
        this.ledger = ledger;
    }

    /** Takes each RDMA packet, copies too, after its flow has. */
    void accept(Packet packet) {
        boolean resent = ledger.resentPackets() > resentBefore;
        resentBefore = ledger.resentPackets();
        int tap = tapOf(packet.frame());
        if (tap < 0 || taps.size() == 1) {
            return;
        }
        lastFrames[tap] = ledger.frame();
        long number = packet.isCopy() ? packet.copyOf() : ledger.frame();
        int slot = (int) number & (WINDOW - 1);
        if (!packet.isCopy()) {
            judge(window[slot]);
            Ends ends = new Ends(packet.source(), packet.destination());
            Direction direction = directions.size() < MAX_DIRECTIONS
                    ? directions.computeIfAbsent(ends, unused -> new Direction())
                    : directions.get(ends);
            window[slot] = direction == null ? null : new Sending(number, direction, resent);
        }
        Sending sending = window[slot];
        if (sending != null && sending.frame == number) {
            sending.taps |= 1 << tap;
        }
    }

    private int tapOf(CapturedFrame frame) {
        if (latestTap < 0 || frame.interfaceId() != latestId) {
            latestId = frame.interfaceId();
            if (!taps.contains(latestId) && taps.size() < MAX_TAPS) {
                firstFrames[taps.size()] = frame.number();
                taps.add(latestId);
                window = taps.size() == 2 ? new Sending[WINDOW] : window;
            }
            latestTap = taps.indexOf(latestId);
        }
        return latestTap;
    }

    private void judge(@Nullable Sending sending) {
        if (sending == null) {
            return;
        }
        Direction direction = sending.direction;
        direction.resent |= sending.resent;
        for (int has = 0; has < taps.size(); has++) {
            for (int other = 0; other < taps.size() && (sending.taps >> has & 1) != 0; other++) {
                // A tap that has fallen silent may have been stopped, unless the packets are being resent in vain.
                boolean running =
                        firstFrames[other] < sending.frame && (sending.frame < lastFrames[other] || sending.resent);
                if ((sending.taps >> other & 1) != 0) {
                    direction.shared[has][other] = true;
                } else if (running) {
                    long first =
                            direction.missing[has][other]++ == 0 ? sending.frame : direction.firstMissing[has][other];
                    direction.firstMissing[has][other] = Math.min(first, sending.frame);
                }
            }
        }
    }

    void finish(IntFunction<String> names) {
        for (Sending sending : window) {
            judge(sending);
        }
        directions.forEach((ends, direction) -> {
            Direction back =
                    directions.get(new Ends(/* source= */ ends.destination(), /* destination= */ ends.source()));
            boolean lost = direction.resent || (back != null && back.resent);
            for (int has = 0; has < taps.size(); has++) {
                for (int other = 0; other < taps.size(); other++) {
                    if (direction.shared[has][other] && direction.missing[has][other] > 0) {
                        String text = ValueText.count(direction.missing[has][other], "packet") + " from "
                                + ends.source() + " to "
                                + ends.destination() + " passed " + names.apply(taps.get(has)) + " but not "
                                + names.apply(taps.get(other))
                                + (lost
                                        ? ", so the loss is between those taps."
                                        : ". Nothing was resent, so that tap missed them.");
                        ledger.raise(
                                lost ? FindingCode.PACKET_LOSS : FindingCode.MISSED_FRAMES,
                                text.hashCode(),
                                () -> text,
                                direction.firstMissing[has][other]);
                    }
                }
            }
        });
    }
}
