package io.rocecm.testkit.conform;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Runs generated tests, and makes the first that shows each fault as small as it can. */
final class Shrinker {
    private static final int MOST_RUNS = 100;

    /** What tells faults apart: the rule that was broken, what came, and which of its fields were wrong. */
    private record Fault(Rule rule, String came, List<String> fields) {}

    /** A script that failed. */
    private record Failure(Script script, Examiner.Outcome outcome, Fault fault) {}

    private final Examiner examiner;
    private final Map<Fault, String> reported = new HashMap<>();

    Shrinker(Examiner examiner) {
        this.examiner = examiner;
    }

    Result run(Script script) throws RunAbortedException {
        Examiner.Outcome outcome = examiner.examine(script.scenario());
        Optional<Failure> failure = failure(script, outcome);
        if (failure.isEmpty()) {
            examiner.report(outcome);
            return outcome.result();
        }
        String earlier = reported.putIfAbsent(failure.get().fault, script.name);
        if (earlier != null) {
            Result same = outcome.result();
            String why = "blocked by " + earlier + ": " + same.message();
            return new Result(
                    same.scenario(),
                    Verdict.SKIPPED,
                    why,
                    same.line(),
                    same.mismatches(),
                    same.transcript(),
                    same.time(),
                    same.tries());
        }
        Examiner.Outcome smallest = shrink(failure.get());
        examiner.report(smallest);
        return smallest.result();
    }

    private Examiner.Outcome shrink(Failure first) throws RunAbortedException {
        Failure best = first;
        Set<String> tried = new HashSet<>(Set.of(first.script.scenario().text()));
        Iterator<List<Move>> candidates = simpler(best.script.moves).iterator();
        try {
            while (candidates.hasNext() && tried.size() < MOST_RUNS) {
                Script script = new Script(first.script.name, first.script.mtu, candidates.next());
                boolean same =
                        script.scenario().text().equals(best.script.scenario().text());
                Optional<Failure> failure = same
                        ? Optional.of(new Failure(script, best.outcome, best.fault))
                        : tried.add(script.scenario().text())
                                ? failure(script, examiner.examine(script.scenario()))
                                : Optional.empty();
                if (failure.isPresent() && failure.get().fault.equals(first.fault)) {
                    best = failure.get();
                    candidates = simpler(script.moves).iterator();
                }
            }
            Examiner.Outcome cut = examiner.examine(
                    best.script.upTo(best.outcome.result().line().orElseThrow()));
            return failure(best.script, cut)
                            .filter(again -> again.fault.equals(first.fault))
                            .isPresent()
                    ? cut
                    : best.outcome;
        } catch (RunAbortedException e) {
            // The fault may be what stopped the peer, so it must not be lost. The next test meets the same end.
            return best.outcome;
        }
    }

    /** The biggest steps first: one move alone, all but one, and each made simpler. */
    private static List<List<Move>> simpler(List<Move> moves) {
        List<List<Move>> all = new ArrayList<>();
        if (moves.size() > 1) {
            moves.forEach(move -> all.add(List.of(move)));
            for (int i = moves.size() - 1; i >= 0; i--) {
                all.add(replaced(moves, i, List.of()));
            }
        }
        IntStream.range(0, moves.size())
                .forEach(i -> moves.get(i).simpler().forEach(move -> all.add(replaced(moves, i, List.of(move)))));
        return all;
    }

    private static List<Move> replaced(List<Move> moves, int index, List<Move> others) {
        return Stream.of(moves.subList(0, index), others, moves.subList(index + 1, moves.size()))
                .flatMap(List::stream)
                .toList();
    }

    private static Optional<Failure> failure(Script script, Examiner.Outcome outcome) {
        Symptom symptom = outcome.symptom();
        if (symptom == null || outcome.result().verdict() != Verdict.FAILED) {
            return Optional.empty();
        }
        String came = symptom.came() instanceof TransportPacket packet
                ? DataType.of(packet.frame()).map(DataType::name).orElse("")
                : Symptom.title(symptom.came());
        return script.ruleAt(outcome.result().line().orElse(0))
                .map(rule -> new Failure(script, outcome, new Fault(rule, came, symptom.wrongFields())));
    }
}
