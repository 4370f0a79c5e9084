package io.rocecm.testkit.conform;

import io.rocecm.codec.cm.MessageType;
import java.math.BigInteger;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One statement of a scenario, parsed. */
sealed interface ScenarioStep {
    int line();

    /** {@code send}. */
    record Send(int line, String connection, MessageType type, boolean again, boolean once, List<Term> terms)
            implements ScenarioStep {}

    /** {@code expect}, or its form that skips the scenario if the message does not come. */
    record Expect(
            int line,
            String connection,
            MessageType type,
            boolean again,
            boolean assumed,
            Value times,
            Span after,
            @Nullable Span within,
            List<Term> terms)
            implements ScenarioStep {}

    /** {@code expect no TYPE}, or without a type {@code expect nothing}. */
    record Silence(int line, String connection, @Nullable MessageType type, Span time) implements ScenarioStep {}

    /** {@code wait}. */
    record Wait(int line, String connection, Span time) implements ScenarioStep {}

    /** {@code close}. */
    record Close(int line, String connection) implements ScenarioStep {}

    /** {@code connect}: a handshake, or for a peer without a CM the connection that was given by hand. */
    record Connect(int line, String connection, Send request) implements ScenarioStep {
        List<ScenarioStep> handshake() {
            Value once = new Literal(BigInteger.ONE);
            return List.of(
                    request,
                    new Expect(line, connection, MessageType.REP, false, false, once, Span.ZERO, null, List.of()),
                    new Send(line, connection, MessageType.RTU, false, false, List.of()));
        }
    }

    /** {@code send} for a data queue pair. With {@code until}, each message waits for the ACK of the one before. */
    record SendData(
            int line,
            String connection,
            Amount times,
            @Nullable DataType until,
            Shape shape) implements ScenarioStep {}

    /** {@code expect} for a data queue pair. It is optional if it ends in {@code or nothing}. */
    record ExpectData(
            int line,
            String connection,
            boolean assumed,
            Amount times,
            Span after,
            @Nullable Span within,
            List<Shape> choices,
            boolean optional)
            implements ScenarioStep {}

    /** {@code expect no} for a data queue pair. */
    record DataSilence(int line, String connection, DataType type, Span time) implements ScenarioStep {}

    /** {@code field=value}, or another comparison. */
    record Term(int line, Slot slot, Relation relation, Value value) {}

    /**
     * A time, as the sum of three parts.
     *
     * @param timeouts in T, the time that the connection's REQ gives the peer before it resends
     * @param answers in A, the time that the peer takes to answer
     */
    record Span(double nanos, double timeouts, double answers) {
        static final Span ZERO = new Span(0, 0, 0);
        static final Span SILENCE = new Span(0, 0, Pace.SILENCE);
        static final Duration LONGEST = Duration.ofMinutes(10);

        Span plus(Span other) {
            return new Span(nanos + other.nanos, timeouts + other.timeouts, answers + other.answers);
        }
    }

    /** How a field must compare with a value. */
    enum Relation {
        EQUAL("=", ""),
        DIFFERENT("!=", "not "),
        AT_MOST("<=", "at most "),
        AT_LEAST(">=", "at least ");

        final String symbol;
        final String words;

        Relation(String symbol, String words) {
            this.symbol = symbol;
            this.words = words;
        }

        static Relation of(String symbol) {
            return Stream.of(values())
                    .filter(relation -> relation.symbol.equals(symbol))
                    .findFirst()
                    .orElseThrow();
        }

        boolean holds(BigInteger seen, BigInteger wanted) {
            int order = seen.compareTo(wanted);
            return switch (this) {
                case EQUAL -> order == 0;
                case DIFFERENT -> order != 0;
                case AT_MOST -> order <= 0;
                case AT_LEAST -> order >= 0;
            };
        }
    }

    /** What stands to the right of a field's name. */
    sealed interface Value {}

    /** A value that is written out. */
    record Literal(BigInteger number) implements Value {}

    /** {@code $b.REP.localQpn+1}: a field of the latest such message that a step sent or expected. */
    record Reference(String connection, MessageType type, Slot slot, long offset) implements Value {}

    /** {@code $service+1}. */
    record NearService(long offset) implements Value {}

    /** {@code $timeout+1}: the code that suits the peer's pace, or one that many steps from it. */
    record NearTimeout(long offset) implements Value {}

    /** A value that comes from the run's settings. */
    enum Setting implements Value {
        SERVICE("$service"),
        UNUSED_SERVICE("$unusedService"),
        PORT("$port"),
        TESTER_ADDRESS("$testerAddress"),
        PEER_ADDRESS("$peerAddress"),
        PEER_DATA("$peerData");

        final String symbol;

        Setting(String symbol) {
            this.symbol = symbol;
        }

        boolean fits(Slot slot) {
            return switch (this) {
                case SERVICE, UNUSED_SERVICE -> slot.width() == Long.SIZE;
                case PORT -> !slot.holdsBytes() && slot.width() >= Short.SIZE;
                case TESTER_ADDRESS, PEER_ADDRESS -> slot.holdsAddress();
                case PEER_DATA -> slot.holdsBytes() && !slot.holdsAddress();
            };
        }
    }
}
