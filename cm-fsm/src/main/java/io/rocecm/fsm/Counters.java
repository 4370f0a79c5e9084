package io.rocecm.fsm;

import io.rocecm.codec.cm.MessageType;
import io.rocecm.codec.cm.RejectReason;
import java.util.Collections;
import java.util.EnumSet;
import java.util.Locale;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLongArray;

/** Counts messages and drops. The state machine's thread writes, and any thread may read. */
@SuppressWarnings("EnumOrdinal") // Ordinals only index private arrays.
public final class Counters {
    /** What happened to a message. A duplicate is also received, and a retransmission is also sent. */
    enum Event {
        SENT,
        RETRANSMITTED,
        RECEIVED,
        DUPLICATE
    }

    private static final int TYPES = MessageType.values().length;

    private final AtomicLongArray messages = new AtomicLongArray(Event.values().length * TYPES);
    private final AtomicLongArray drops = new AtomicLongArray(DropReason.values().length);
    private final Map<Integer, Long> refusals = new ConcurrentHashMap<>();

    Counters() {}

    void count(Event event, MessageType type) {
        messages.incrementAndGet(index(event, type));
    }

    void refused(RejectReason reason) {
        refusals.merge(reason.code(), 1L, Long::sum);
    }

    public void dropped(DropReason reason) {
        drops.incrementAndGet(reason.ordinal());
    }

    /** Names are like {@code sent.req}, {@code dropped.bad-icrc} and, by reject reason, {@code refused.8}. */
    public SortedMap<String, Long> snapshot() {
        SortedMap<String, Long> counts = new TreeMap<>();
        for (Event event : Event.values()) {
            for (MessageType type : EnumSet.complementOf(EnumSet.of(MessageType.UNKNOWN))) {
                counts.put(word(event) + "." + word(type), messages.get(index(event, type)));
            }
        }
        for (DropReason reason : DropReason.values()) {
            counts.put("dropped." + word(reason), drops.get(reason.ordinal()));
        }
        refusals.forEach((reason, count) -> counts.put("refused." + reason, count));
        return Collections.unmodifiableSortedMap(counts);
    }

    private static int index(Event event, MessageType type) {
        return event.ordinal() * TYPES + type.ordinal();
    }

    private static String word(Enum<?> name) {
        return name.name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}
