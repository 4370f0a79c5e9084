package io.rocecm.testkit.conform;

import io.rocecm.codec.cm.MessageType;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Deque;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads the steps of a scenario, and refuses any that speaks of a message which no earlier step brings about. */
final class StepParser {
    private static final String FIRST_CONNECTION = "a";
    private static final int MAX_CONNECTIONS = 64;
    private static final ScenarioStep.Value ONCE = new ScenarioStep.Literal(BigInteger.ONE);
    private static final List<String> OPTIONS = List.of("again", "once", "on", "times", "after", "within");
    private static final Pattern NAME = Pattern.compile("[a-z][a-z0-9]{0,15}");

    private final Scenario.Peer peer;
    private final Deque<WordReader> lines;
    private final Scenario.Version version;
    private final TermParser terms;
    private final DataStepParser data;
    /** For each connection, the types that the tester has sent and those that it has expected. */
    private final Map<String, Set<MessageType>> sent = new HashMap<>();

    private final Map<String, Set<MessageType>> expected = new HashMap<>();

    StepParser(Scenario.Version version, Scenario.Peer peer, Deque<WordReader> lines) {
        this.version = version;
        terms = new TermParser(version);
        this.peer = peer;
        this.lines = lines;
        data = new DataStepParser(this, lines);
    }

    static boolean startsStep(WordReader words) {
        return Stream.of("send", "expect", "assume", "wait", "connect").anyMatch(words.peek()::equalsIgnoreCase);
    }

    List<ScenarioStep> parse() throws ScenarioFormatException {
        List<ScenarioStep> steps = new ArrayList<>();
        while (!lines.isEmpty()) {
            WordReader words = lines.remove();
            ScenarioStep step = step(words);
            boolean awaitsReq = step instanceof ScenarioStep.Expect expect && expect.type() == MessageType.REQ;
            if (steps.isEmpty() && peer == Scenario.Peer.CLIENT && !awaitsReq) {
                throw words.error("a scenario for a client starts with 'expect REQ'");
            }
            steps.add(step);
        }
        return steps;
    }

    private ScenarioStep step(WordReader words) throws ScenarioFormatException {
        if (words.take("send")) {
            return isData(words) ? data.send(words) : send(words);
        }
        if (words.take("connect")) {
            return connect(words);
        }
        if (words.take("assume")) {
            return isData(words) ? data.expect(words, true) : expect(words, true);
        }
        if (words.take("wait")) {
            ScenarioStep.Span time = time(words);
            String connection = connection(words);
            words.end();
            return new ScenarioStep.Wait(words.line, connection, usable(words, time, connection));
        }
        if (words.take("close")) {
            version.require(Scenario.Version.TWO, words, "'close'");
            String connection = connection(words);
            requireBegun(words, connection);
            words.end();
            return new ScenarioStep.Close(words.line, connection);
        }
        if (!words.take("expect")) {
            throw words.error(WordReader.quote(words.peek())
                    + " is not send, expect, assume or wait; the header comes before the steps");
        }
        if (words.take("nothing")) {
            return silence(words, null);
        }
        if (!words.take("no")) {
            return isData(words) ? data.expect(words, false) : expect(words, false);
        }
        if (!isData(words)) {
            return silence(words, type(words));
        }
        DataType type = DataStepParser.type(words);
        ScenarioStep.Silence silence = silence(words, null);
        return new ScenarioStep.DataSilence(words.line, silence.connection(), type, silence.time());
    }

    private boolean isData(WordReader words) throws ScenarioFormatException {
        boolean found = DataStepParser.isNext(words);
        if (found) {
            version.require(Scenario.Version.TWO, words, WordReader.quote(words.peek()));
        }
        return found;
    }

    private ScenarioStep connect(WordReader words) throws ScenarioFormatException {
        version.require(Scenario.Version.TWO, words, "'connect'");
        if (peer == Scenario.Peer.CLIENT) {
            throw words.error("'connect' is for a listener; a client needs 'expect REQ', 'send REP' and 'expect RTU'");
        }
        String connection = connection(words);
        List<ScenarioStep.Term> fields = terms(words, connection, MessageType.REQ, true);
        remember(words, sent, connection, MessageType.REQ);
        remember(words, expected, connection, MessageType.REP);
        remember(words, sent, connection, MessageType.RTU);
        return new ScenarioStep.Connect(
                words.line,
                connection,
                new ScenarioStep.Send(words.line, connection, MessageType.REQ, false, false, fields));
    }

    /** Reads {@code on NAME}, of a connection whose queue pairs are known. */
    String connected(WordReader words) throws ScenarioFormatException {
        String connection = connection(words);
        if (!terms.knows(connection, MessageType.REQ) || !terms.knows(connection, MessageType.REP)) {
            throw words.error("data needs a connection: put 'connect' first, or a REQ and a REP on " + connection);
        }
        return connection;
    }

    ScenarioStep.Span time(WordReader words, String connection) throws ScenarioFormatException {
        return usable(words, time(words), connection);
    }

    private ScenarioStep send(WordReader words) throws ScenarioFormatException {
        MessageType type = type(words);
        boolean again = words.take("again");
        boolean once = !again && type == MessageType.REQ && words.take("once");
        if (once) {
            version.require(Scenario.Version.TWO, words, "'once'");
        }
        String connection = connection(words);
        if (again && !on(sent, connection).contains(type)) {
            throw words.error("no earlier step sends " + CmPacket.one(type) + " on " + connection);
        }
        ScenarioStep step =
                new ScenarioStep.Send(words.line, connection, type, again, once, terms(words, connection, type, true));
        remember(words, sent, connection, type);
        return step;
    }

    private ScenarioStep expect(WordReader words, boolean assumed) throws ScenarioFormatException {
        MessageType type = type(words);
        boolean again = words.take("again");
        String connection = connection(words);
        if (again && !on(expected, connection).contains(type)) {
            throw words.error("no earlier step expects " + CmPacket.one(type) + " on " + connection);
        }
        if (type != MessageType.REQ || peer != Scenario.Peer.CLIENT) {
            requireBegun(words, connection);
        }
        ScenarioStep.Value times = again && words.take("times") ? terms.count(words, connection) : ONCE;
        ScenarioStep.Span after = words.take("after") ? time(words, connection) : ScenarioStep.Span.ZERO;
        ScenarioStep.Span within = words.take("within") ? time(words, connection) : null;
        List<ScenarioStep.Term> wanted = terms(words, connection, type, false);
        remember(words, expected, connection, type);
        return new ScenarioStep.Expect(words.line, connection, type, again, assumed, times, after, within, wanted);
    }

    private ScenarioStep.Silence silence(WordReader words, @Nullable MessageType type) throws ScenarioFormatException {
        String connection = connection(words);
        requireBegun(words, connection);
        boolean timed = words.take("for");
        if (!timed && version == Scenario.Version.ONE) {
            throw words.error("say for how long, as in 'for 500ms'");
        }
        ScenarioStep.Span time = timed ? time(words, connection) : ScenarioStep.Span.SILENCE;
        words.end();
        return new ScenarioStep.Silence(words.line, connection, type, time);
    }

    /** The rest of this line, and each following line that starts with a field. */
    private List<ScenarioStep.Term> terms(WordReader first, String connection, MessageType type, boolean sending)
            throws ScenarioFormatException {
        List<ScenarioStep.Term> all = new ArrayList<>();
        for (WordReader words = first; ; words = lines.remove()) {
            while (!words.isEmpty()) {
                if (OPTIONS.stream().anyMatch(words.peek()::equalsIgnoreCase)) {
                    throw words.error(WordReader.quote(words.peek()) + " is out of place; the order is "
                            + (sending
                                    ? "send MESSAGE [again] [on NAME] FIELDS, and a REQ may have 'once' for 'again'"
                                    : "expect MESSAGE [again] [on NAME] [times N] [after TIME] [within TIME] FIELDS,"
                                            + " and 'times' needs 'again'"));
                }
                all.addAll(terms.term(words, connection, type, sending));
            }
            if (lines.isEmpty() || !lines.element().peek().contains("=")) {
                return List.copyOf(all);
            }
        }
    }

    private void remember(WordReader words, Map<String, Set<MessageType>> side, String connection, MessageType type)
            throws ScenarioFormatException {
        side.computeIfAbsent(connection, name -> EnumSet.noneOf(MessageType.class))
                .add(type);
        if (terms.introduce(connection, type) > MAX_CONNECTIONS) {
            throw words.error("a scenario has at most " + MAX_CONNECTIONS + " connections");
        }
    }

    private void requireBegun(WordReader words, String connection) throws ScenarioFormatException {
        if (on(sent, connection).isEmpty() && on(expected, connection).isEmpty()) {
            throw words.error("nothing can come on " + connection + ", since no earlier step uses it");
        }
    }

    private ScenarioStep.Span usable(WordReader words, ScenarioStep.Span time, String connection)
            throws ScenarioFormatException {
        if (time.timeouts() > 0 && !terms.knows(connection, MessageType.REQ)) {
            throw words.error("T comes from the REQ, and no earlier step has one on " + connection);
        }
        return time;
    }

    private static Set<MessageType> on(Map<String, Set<MessageType>> side, String connection) {
        return side.getOrDefault(connection, Set.of());
    }

    private static MessageType type(WordReader words) throws ScenarioFormatException {
        return TermParser.type(words, words.next("a message, such as REQ,"));
    }

    private static String connection(WordReader words) throws ScenarioFormatException {
        if (!words.take("on")) {
            return FIRST_CONNECTION;
        }
        String name = words.next("a connection's name").toLowerCase(Locale.ROOT);
        if (!NAME.matcher(name).matches() || TermParser.isType(name)) {
            throw words.error(
                    WordReader.quote(name) + " cannot name a connection: use up to 16 letters and digits, like b");
        }
        return name;
    }

    private ScenarioStep.Span time(WordReader words) throws ScenarioFormatException {
        return SpanParser.parse(words, version);
    }
}
