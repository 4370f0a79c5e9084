package io.rocecm.testkit.conform;

import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The steps of a generated test: what its moves send, and what {@link CmModel} and {@link RcModel} allow in answer. */
final class Script {
    private static final int HEADER_LINES = 6;

    /** A step, and the rule by which it judges if it does. */
    private record Line(String text, @Nullable Rule rule) {}

    final String name;
    final int mtu;
    final List<Move> moves;

    private final List<Line> lines = new ArrayList<>();
    private String needs = "accept";
    private int connections;

    Script(String name, int mtu, List<Move> moves) {
        if (moves.size() > Move.MOST) {
            throw new IllegalArgumentException(
                    "a generated test has at most " + Move.MOST + " moves, not " + moves.size());
        }
        this.name = name;
        this.mtu = mtu;
        this.moves = moves;
        CmModel model = new CmModel(this);
        for (Move move : moves) {
            model.play(move);
            if (move.kind() == Move.Kind.INVALID) {
                break;
            }
        }
        model.finish();
    }

    /** Later steps are on a new connection. */
    void nextConnection() {
        connections++;
    }

    void need(String what) {
        needs = needs.contains(what) ? needs : needs + " " + what;
    }

    void send(String packet, String fields) {
        add("send    " + packet, fields, null);
    }

    void expect(Rule rule, String packet, String fields) {
        add("expect  " + packet, fields, rule);
    }

    void add(String start, String fields, @Nullable Rule rule) {
        String on = connections == 0 ? "" : " on c" + (connections + 1);
        lines.add(new Line((start + on + "  " + fields).strip(), rule));
    }

    Optional<Rule> ruleAt(int line) {
        int index = line - HEADER_LINES - 1;
        return index < 0 ? Optional.empty() : Optional.ofNullable(lines.get(index).rule);
    }

    Scenario scenario() {
        return scenario("Each answer to a generated sequence is one that is allowed.", lines);
    }

    /** The steps up to this line, which judges by a rule. */
    Scenario upTo(int line) {
        Rule rule = ruleAt(line).orElseThrow();
        return scenario(
                rule.text + " The rule is that of " + rule.scenario + ".", lines.subList(0, line - HEADER_LINES));
    }

    private Scenario scenario(String checks, List<Line> steps) {
        String text = "rocecm-scenario 2\npeer    listener\nlevel   required\nneeds   " + needs + "\nchecks  " + checks
                + "\n" + steps.stream().map(Line::text).collect(Collectors.joining("\n", "\n", "\n"));
        try {
            return Scenario.parse(name + Scenario.EXTENSION, text);
        } catch (ScenarioFormatException e) {
            throw new UncheckedIOException(e);
        }
    }
}
