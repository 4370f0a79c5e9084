package io.rocecm.iwarp.tcp;

import io.rocecm.api.HistoryEntry;
import io.rocecm.iwarp.fsm.MpaState;
import io.rocecm.iwarp.fsm.MpaStep;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;

/** A connection's last steps. Data would crowd them out, so FPDUs are left out. Any thread may read. */
final class MpaHistory {
    private static final int KEPT = 24;

    private record Entry(long nanos, MpaStep step, MpaState state) {}

    private final Deque<Entry> entries = new ArrayDeque<>();
    private final long start;
    private MpaState state = MpaState.IDLE;

    MpaHistory(long start) {
        this.start = start;
    }

    synchronized void add(long now, MpaStep step) {
        if (step == MpaStep.SENT_FPDU || step == MpaStep.RECEIVED_FPDU) {
            return;
        }
        if (entries.size() == KEPT) {
            entries.removeFirst();
        }
        entries.add(new Entry(now - start, step, state));
    }

    /** Records where the last step has led. */
    synchronized void ledTo(MpaState next) {
        state = next;
        Entry last = entries.removeLast();
        entries.add(new Entry(last.nanos(), last.step(), next));
    }

    synchronized List<HistoryEntry> entries() {
        return entries.stream()
                .map(entry -> new HistoryEntry(
                        Duration.ofNanos(entry.nanos()),
                        MpaCounters.word(entry.step(), ' '),
                        entry.state().name()))
                .toList();
    }
}
