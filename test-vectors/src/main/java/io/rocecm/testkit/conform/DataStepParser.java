package io.rocecm.testkit.conform;

import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Reads the steps that send or expect the packets of a data queue pair. */
final class DataStepParser {
    private final StepParser steps;
    private final Deque<WordReader> lines;
    /** Such as {@code a sends READ}, for each kind of step so far. */
    private final Set<String> earlier = new HashSet<>();

    DataStepParser(StepParser steps, Deque<WordReader> lines) {
        this.steps = steps;
        this.lines = lines;
    }

    static boolean isNext(WordReader words) {
        return DataType.named(words.peek()).isPresent();
    }

    static DataType type(WordReader words) throws ScenarioFormatException {
        return words.oneOf(List.of(DataType.values()), "one of the packets " + List.of(DataType.values()));
    }

    ScenarioStep send(WordReader words) throws ScenarioFormatException {
        DataType type = type(words);
        boolean again = words.take("again");
        String connection = steps.connected(words);
        if (again) {
            require(words, connection, "sends", type);
        }
        if (type == DataType.RESPONSE) {
            require(words, connection, "expects", DataType.READ);
        }
        Amount times = times(words);
        DataType until = words.take("until") ? type(words) : null;
        if (until != null && !(until.isResponse() && (type == DataType.SEND || type == DataType.WRITE))) {
            throw words.error("'until' repeats a SEND or a WRITE until a response, such as RNR, comes");
        }
        ShapeParser fields = new ShapeParser(type, true);
        fields(words, fields).end();
        earlier.add(connection + " sends " + type);
        return new ScenarioStep.SendData(words.line, connection, times, until, fields.shape(again));
    }

    ScenarioStep expect(WordReader first, boolean assumed) throws ScenarioFormatException {
        DataType type = type(first);
        boolean again = first.take("again");
        String connection = steps.connected(first);
        Amount times = times(first);
        ScenarioStep.Span after = first.take("after") ? steps.time(first, connection) : ScenarioStep.Span.ZERO;
        ScenarioStep.Span within = first.take("within") ? steps.time(first, connection) : null;
        List<Shape> choices = new ArrayList<>();
        boolean optional = false;
        for (WordReader words = first; ; ) {
            ShapeParser fields = new ShapeParser(type, false);
            words = fields(words, fields);
            choices.add(checked(words, connection, fields.shape(again)));
            if (!words.take("or")) {
                break;
            }
            if (words.take("nothing")) {
                optional = true;
                words.end();
                break;
            }
            type = type(words);
            again = words.take("again");
            if (type.isResponse() != choices.get(0).type().isResponse()) {
                throw words.error("the choices of a step are all requests, or all responses");
            }
        }
        choices.forEach(choice -> earlier.add(connection + " expects " + choice.type()));
        return new ScenarioStep.ExpectData(
                first.line, connection, assumed, times, after, within, List.copyOf(choices), optional);
    }

    private Shape checked(WordReader words, String connection, Shape shape) throws ScenarioFormatException {
        if (shape.type() == DataType.CNP) {
            throw words.error("a CNP can be sent, but not expected");
        }
        if (shape.again() && !shape.type().isRequest()) {
            throw words.error(
                    "only a request comes 'again'; expect " + CmPacket.one(shape.type()) + " without that word");
        }
        if (shape.again()) {
            require(words, connection, "expects", shape.type());
        } else if (shape.find(DataField.PART).isPresent()) {
            throw words.error("'part' can be expected only with 'again'");
        }
        if (shape.type() == DataType.RESPONSE) {
            require(words, connection, "sends", DataType.READ);
        }
        return shape;
    }

    /** Reads up to an {@code or} or the step's end, which may be on a later line. Returns that line. */
    private WordReader fields(WordReader first, ShapeParser fields) throws ScenarioFormatException {
        for (WordReader words = first; ; words = lines.remove()) {
            while (!words.isEmpty() && !words.peek().equalsIgnoreCase("or")) {
                fields.field(words);
            }
            String next = lines.isEmpty() ? "" : lines.element().peek();
            if (!words.isEmpty() || !(next.contains("=") || next.equalsIgnoreCase("or"))) {
                return words;
            }
        }
    }

    private static Amount times(WordReader words) throws ScenarioFormatException {
        return words.take("times") ? Amount.parse(words, words.next("a count")) : Amount.ONE;
    }

    private void require(WordReader words, String connection, String verb, DataType type)
            throws ScenarioFormatException {
        if (!earlier.contains(connection + " " + verb + " " + type)) {
            throw words.error("no earlier step " + verb + " " + CmPacket.one(type) + " on " + connection);
        }
    }
}
