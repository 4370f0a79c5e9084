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
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicLongArray;

/** Counts messages and drops. The state machine's thread writes, and any thread may read. */
@SuppressWarnings("EnumOrdinal") // Ordinals only index private arrays.
public final class Counters {
    /** What happened to a message. A duplicate is also received, and a retransmission is also sent. */
    enum Fate {
        SENT,
        RETRANSMITTED,
        RECEIVED,
        DUPLICATE
    }

    private static final int TYPES = MessageType.values().length;

    private final AtomicLongArray messages = new AtomicLongArray(Fate.values().length * TYPES);
    private final AtomicLongArray drops = new AtomicLongArray(DropReason.values().length);
    private final Map<Integer, Long> refusals = new ConcurrentHashMap<>();

    private final Map<String, Long> others = new ConcurrentHashMap<>();
    private final AtomicLong unconfirmed = new AtomicLong();

    Counters() {}

    void count(Fate fate, MessageType type) {
        int index = index(fate, type);
        // With one writer this loses nothing, and it takes no lock on the bus.
        messages.lazySet(index, messages.get(index) + 1);
    }

    void refused(RejectReason reason) {
        refusals.merge(reason.code(), 1L, Long::sum);
    }

    /** We have given up waiting for a DREP. */
    void unconfirmed() {
        unconfirmed.incrementAndGet();
    }

    /** What became of the connections in a journal. */
    public void inherited(long adopted, long disconnected) {
        others.put("journal.adopted", adopted);
        others.put("journal.disconnected", disconnected);
    }

    public void dropped(DropReason reason) {
        drops.incrementAndGet(reason.ordinal());
    }

    /** Names are like {@code sent.req}, {@code dropped.bad-icrc} and, by reject reason, {@code refused.8}. */
    public SortedMap<String, Long> snapshot() {
        SortedMap<String, Long> counts = new TreeMap<>();
        for (Fate fate : Fate.values()) {
            for (MessageType type : EnumSet.complementOf(EnumSet.of(MessageType.UNKNOWN))) {
                counts.put(word(fate) + "." + word(type), messages.get(index(fate, type)));
            }
        }
        for (DropReason reason : DropReason.values()) {
            counts.put("dropped." + word(reason), drops.get(reason.ordinal()));
        }
        counts.put("unconfirmed.dreq", unconfirmed.get());
        refusals.forEach((reason, count) -> counts.put("refused." + reason, count));
        counts.putAll(others);
        return Collections.unmodifiableSortedMap(counts);
    }

    private static int index(Fate fate, MessageType type) {
        return fate.ordinal() * TYPES + type.ordinal();
    }

    private static String word(Enum<?> name) {
        return name.name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}
