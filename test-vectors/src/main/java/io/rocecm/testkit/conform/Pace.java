package io.rocecm.testkit.conform;

import io.rocecm.codec.cm.MessageType;
import io.rocecm.codec.cm.Timeouts;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** How fast the peer is, and the times that follow from that. All are in nanoseconds. */
final class Pace {
    /** The most that a peer can gain with an MRA; Linux asks for 68.7 s. */
    static final long MRA_CAP = Duration.ofSeconds(70).toNanos();

    /** Linux's timers count whole milliseconds, so a design's may too, however short the REQ's timeout. */
    static final long TICK = Duration.ofMillis(1).toNanos();

    /** A silence is watched for this many answer times. */
    static final int SILENCE = 4;

    private static final int TIMEOUT = 3;
    private static final int PATIENCE = 5;
    /** One stall slows only the next few scenarios. */
    private static final int ANSWERS_KEPT = 16;

    private static final Duration FIRST_PATIENCE = Duration.ofSeconds(5);

    /** A real clock runs on while either end waits for a processor. A simulated one does not, and is dear to wind. */
    enum Clock {
        REAL(Duration.ofMillis(50), Duration.ofSeconds(1)),
        SIMULATED(Duration.ofNanos(10_000), Duration.ofMillis(1));

        final long leastAnswer;
        final long leastPatience;

        Clock(Duration leastAnswer, Duration leastPatience) {
            this.leastAnswer = leastAnswer.toNanos();
            this.leastPatience = leastPatience.toNanos();
        }
    }

    final Clock clock;

    private final @Nullable Duration chosenPatience;
    private final Deque<Long> answers = new ArrayDeque<>();
    /** A DREP waits for the application, which may be far slower to let go than to connect. */
    private final Deque<Long> disconnections = new ArrayDeque<>();

    private long firstAnswer;
    private long recovery;
    private long timeoutBeforeRecovery;

    Pace(Clock clock, @Nullable Duration chosenPatience) {
        this.clock = clock;
        this.chosenPatience = chosenPatience;
    }

    /** The first answer may have waited for ARP or a cold program, so it counts only until there is another. */
    void startFrom(long first) {
        firstAnswer = Math.min(first, MRA_CAP);
        answers.clear();
    }

    void onAnswer(MessageType answer, long took) {
        Deque<Long> latest = answer == MessageType.DREP ? disconnections : answers;
        latest.add(Math.min(took, MRA_CAP));
        if (latest.size() > ANSWERS_KEPT) {
            latest.remove();
        }
    }

    /** The peer needed this long after a connection whose REQ had this timeout. */
    void onRecovery(long took, long timeout) {
        recovery = took;
        timeoutBeforeRecovery = timeout;
    }

    /** The scenarios' unit A: the slowest of the latest answers, DREPs apart. */
    long answer() {
        return Math.max(clock.leastAnswer, answers.isEmpty() ? firstAnswer : Collections.max(answers));
    }

    /** With the DREPs. This is A while one may come. */
    long slowestAnswer() {
        return Math.max(answer(), disconnections.isEmpty() ? 0 : Collections.max(disconnections));
    }

    long silence() {
        return SILENCE * answer();
    }

    /** The code for the timeouts of our REQs. */
    int timeoutCode() {
        return Timeouts.exponentAtLeast(TIMEOUT * answer());
    }

    /** A longer timeout is counted from one tick at least, so that any peer can tell the two apart. */
    long timeoutCode(long steps) {
        long from = steps > 0 ? Math.max(timeoutCode(), Timeouts.exponentAtLeast(TICK)) : timeoutCode();
        return Math.max(0, Math.min(from + steps, Timeouts.MAX_EXPONENT));
    }

    long timeout() {
        return Timeouts.toNanos(timeoutCode());
    }

    /** The wait for an answer. */
    long patience() {
        return Math.max(
                chosenPatience == null ? clock.leastPatience : chosenPatience.toNanos(), PATIENCE * slowestAnswer());
    }

    /** The wait for an answer in version 1, and before the tester gives the peer up. It is never shortened. */
    long fullPatience() {
        return Math.max((chosenPatience == null ? FIRST_PATIENCE : chosenPatience).toNanos(), PATIENCE * firstAnswer);
    }

    /** The wait for a DREP before the tester repeats a DREQ of its own. */
    long closingWait() {
        return Math.max(clock.leastPatience, PATIENCE * slowestAnswer()) / 2;
    }

    /** How long to leave the peer alone after a connection. Some rest for as long as its REQ's timeout says. */
    long recovery(long timeout) {
        long longer = Math.max(0, timeout - timeoutBeforeRecovery);
        return recovery == 0 ? 0 : Math.min(recovery + longer + answer(), MRA_CAP);
    }

    static String words(long nanos) {
        if (nanos < 1e6) {
            return Math.round(nanos / 1e3) + " us";
        }
        return nanos < 1e9 ? Math.round(nanos / 1e6) + " ms" : String.format(Locale.ROOT, "%.1f s", nanos / 1e9);
    }
}
