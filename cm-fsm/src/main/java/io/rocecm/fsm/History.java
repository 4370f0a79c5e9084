package io.rocecm.fsm;

import io.rocecm.api.HistoryEntry;
import io.rocecm.codec.cm.MessageType;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;

/** A connection's last steps, each packed into one long since every connection has a history. Any thread may read. */
@SuppressWarnings("EnumOrdinal") // The packed form never leaves this class.
final class History {
    /** What happened. The first three concern a message. */
    enum Step {
        SENT,
        RESENT,
        RECEIVED,
        CONNECT,
        ACCEPT,
        REJECT,
        END,
        QUEUE_PAIR_READY,
        QUEUE_PAIR_FAILED,
        FIRST_DATA,
        TIMER
    }

    private static final int KEPT = 16;
    private static final int NIBBLE = 0xF;
    private static final int TYPE_SHIFT = 4;
    private static final int STEP_SHIFT = 8;
    private static final int MICROS_SHIFT = 12;

    /** Starts with room for a connection that is made without trouble. */
    private long[] ring = new long[KEPT / 2];

    private final long start;
    private long count;

    History(long start) {
        this.start = start;
    }

    synchronized void add(long now, Step step, MessageType type, State state) {
        if (count == KEPT / 2) {
            ring = Arrays.copyOf(ring, KEPT);
        }
        long micros = (now - start) / 1000;
        ring[slot(count++)] = micros << MICROS_SHIFT
                | (long) step.ordinal() << STEP_SHIFT
                | (long) type.ordinal() << TYPE_SHIFT
                | state.ordinal();
    }

    /** Records where the last step has led. */
    synchronized void ledTo(State state) {
        int last = slot(count - 1);
        ring[last] = (ring[last] & ~NIBBLE) | state.ordinal();
    }

    synchronized List<HistoryEntry> entries() {
        List<HistoryEntry> entries = new ArrayList<>();
        for (long i = Math.max(0, count - KEPT); i < count; i++) {
            entries.add(unpack(ring[slot(i)]));
        }
        return List.copyOf(entries);
    }

    private static HistoryEntry unpack(long packed) {
        Step step = Step.values()[(int) (packed >> STEP_SHIFT) & NIBBLE];
        MessageType type = MessageType.values()[(int) (packed >> TYPE_SHIFT) & NIBBLE];
        String event = step.name().toLowerCase(Locale.ROOT).replace('_', ' ');
        return new HistoryEntry(
                Duration.ofNanos((packed >>> MICROS_SHIFT) * 1000),
                type == MessageType.UNKNOWN ? event : event + " " + type.name(),
                State.values()[(int) packed & NIBBLE].name());
    }

    private int slot(long index) {
        return Math.floorMod(index, ring.length);
    }
}
