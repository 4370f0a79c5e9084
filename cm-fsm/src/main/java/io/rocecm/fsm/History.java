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
        TIMER,
        ADOPTED
    }

    private static final int KEPT = 16;
    private static final List<Step> STEPS = List.of(Step.values());
    private static final List<MessageType> TYPES = List.of(MessageType.values());
    private static final List<State> STATES = List.of(State.values());

    /** Starts with room for a connection that is made without trouble. */
    private long[] ring = new long[KEPT / 2];

    private final long start;

    /** Stays below two rounds of the ring. */
    private int count;

    History(long start) {
        this.start = start;
    }

    synchronized void add(long now, Step step, MessageType type, State state) {
        if (count == KEPT / 2) {
            ring = Arrays.copyOf(ring, KEPT);
        }
        long micros = (now - start) / 1000;
        // Each part is a digit whose base is the size of its enum, so a new constant cannot spill into its neighbour.
        long packed = (micros * STEPS.size() + step.ordinal()) * TYPES.size() + type.ordinal();
        ring[slot(count++)] = packed * STATES.size() + state.ordinal();
        if (count == 2 * KEPT) {
            count = KEPT;
        }
    }

    /** Records where the last step has led. */
    synchronized void ledTo(State state) {
        int last = slot(count - 1);
        ring[last] += state.ordinal() - ring[last] % STATES.size();
    }

    synchronized List<HistoryEntry> entries() {
        List<HistoryEntry> entries = new ArrayList<>();
        for (int i = Math.max(0, count - KEPT); i < count; i++) {
            entries.add(unpack(ring[slot(i)]));
        }
        return List.copyOf(entries);
    }

    private static HistoryEntry unpack(long packed) {
        long withoutState = packed / STATES.size();
        long withoutType = withoutState / TYPES.size();
        MessageType type = TYPES.get((int) (withoutState % TYPES.size()));
        Step step = STEPS.get((int) (withoutType % STEPS.size()));
        String event = step.name().toLowerCase(Locale.ROOT).replace('_', ' ');
        return new HistoryEntry(
                Duration.ofNanos(withoutType / STEPS.size() * 1000),
                type == MessageType.UNKNOWN ? event : event + " " + type.name(),
                STATES.get((int) (packed % STATES.size())).name());
    }

    private int slot(int index) {
        return index & (ring.length - 1);
    }
}
