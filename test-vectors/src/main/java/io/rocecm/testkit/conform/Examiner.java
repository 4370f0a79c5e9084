package io.rocecm.testkit.conform;

import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/** Plays a scenario until its outcome can be trusted, and decides whose fault a setback is. */
final class Examiner {
    private static final int MAX_TRIES = 3;
    /** Each such try makes the waits at least four times as long. */
    private static final int MAX_TRIES_WHEN_OUTPACED = 8;

    /**
     * One run through a scenario.
     *
     * @param triesAllowed more than 1 if a stall or an earlier connection may have brought the outcome about
     * @param deafFor for how long the peer ignored a REQ that it took in the end
     */
    private record Attempt(@Nullable Setback setback, List<String> transcript, int triesAllowed, long deafFor) {}

    /** A result, and what stopped the scenario. */
    record Outcome(Result result, @Nullable Symptom symptom) {}

    private final PacketSwitchboard board;
    private final Scout scout;
    private final int queuePairs;
    private final Casebook casebook = new Casebook();

    Examiner(PacketSwitchboard board, Scout scout, int queuePairs) {
        this.board = board;
        this.scout = scout;
        this.queuePairs = queuePairs;
    }

    List<PeerFinding> findings() {
        return casebook.worstFirst();
    }

    Result run(Scenario scenario) throws RunAbortedException {
        Outcome outcome = examine(scenario);
        report(outcome);
        return outcome.result;
    }

    void report(Outcome outcome) {
        if (outcome.symptom != null && outcome.result.verdict() != Verdict.SKIPPED) {
            casebook.add(new PeerFinding(outcome.result, outcome.symptom));
        }
    }

    boolean canBreakConnections() {
        return board.byHand.isEmpty() || scout.canReset();
    }

    /** Plays a scenario without counting its fault among the findings. */
    Outcome examine(Scenario scenario) throws RunAbortedException {
        Contact contact = scout.contact();
        board.pause(0);
        Optional<String> lack = lack(scenario, contact);
        if (lack.isPresent()) {
            return new Outcome(
                    result(scenario, Setback.skip(0, "it needs " + lack.get()), List.of(), Duration.ZERO, 1), null);
        }
        if (scenario.isPaced()) {
            scout.learn(contact);
        }
        long start = board.wire.now();
        int tries = 1;
        Attempt attempt = attempt(scenario, 0);
        while (tries < attempt.triesAllowed) {
            tries++;
            attempt = attempt(scenario, attempt.deafFor);
        }
        Duration time = Duration.ofNanos(board.wire.now() - start);
        Setback setback = attempt.setback == null ? null : attribute(scenario, attempt.setback);
        Symptom symptom = setback == null ? null : setback.symptom;
        casebook.onPlayed(scenario, symptom);
        return new Outcome(result(scenario, setback, attempt.transcript, time, tries), symptom);
    }

    private Optional<String> lack(Scenario scenario, Contact contact) {
        return scenario.needs().stream()
                .sorted()
                .flatMap(need -> contact.lack(need, board.target.dataPeer(), scout.canReset()).stream())
                .findFirst()
                .or(() ->
                        Optional.of("a peer with a CM").filter(text -> board.byHand.isPresent() && scenario.needsCm()))
                .or(() -> Optional.of(scenario.queuePairs() + " queue pairs")
                        .filter(text -> scenario.queuePairs() > queuePairs));
    }

    private Attempt attempt(Scenario scenario, long rest) throws RunAbortedException {
        Contact contact = scout.contact();
        scout.prepare(rest);
        board.startTranscript();
        long answer = board.pace.answer();
        long slowest = board.pace.slowestAnswer();
        Play play = new Play(board, contact, scenario.isPaced());
        Setback setback = null;
        long heard;
        boolean confirmed;
        try {
            play.run(scenario.steps());
        } catch (Setback stopped) {
            setback = stopped;
        } finally {
            board.byHand.ifPresent(HandLink::settle);
            heard = board.heardCount();
            confirmed = board.closer.closeActive();
        }
        List<String> transcript = board.transcript().lines(board.pace.clock);
        boolean mistimed = setback != null && setback.kind == Setback.Kind.MISTIMED;
        if (!scenario.isPaced()) {
            if (setback != null && setback.kind == Setback.Kind.SILENT) {
                scout.loseContact();
            }
            return new Attempt(setback, transcript, mistimed ? MAX_TRIES : 1, 0);
        }

        Symptom symptom = setback == null ? null : setback.symptom;
        boolean restsOnSilence = setback == null ? play.endedInSilence() : symptom != null && symptom.came() == null;
        // The next scenario must not be blamed for a peer that this one has stopped, and a reset may be ignored.
        boolean alive = (confirmed && (!restsOnSilence || board.heardCount() > heard)) || scout.findsAlive();
        if (!alive) {
            scout.loseContact();
            if (setback == null && restsOnSilence) {
                setback = Setback.skip(0, "the peer answered nothing afterwards, so its silence proves nothing");
            }
        }
        boolean timeMatters = setback != null || play.keptSilence();
        boolean busy = play.deafFor() > 0 || (symptom != null && (symptom.looksBusy() || symptom.looksLost()));
        int allowed = mistimed ? MAX_TRIES : timeMatters && busy && alive ? 2 : 1;
        boolean outpaced = timeMatters
                && (board.pace.answer() > Pace.SILENCE * answer || board.pace.slowestAnswer() > Pace.SILENCE * slowest);
        return new Attempt(setback, transcript, outpaced ? MAX_TRIES_WHEN_OUTPACED : allowed, play.deafFor());
    }

    /** A scenario that this one builds on is played now if it has not been, and is not reported. */
    private Setback attribute(Scenario scenario, Setback setback) throws RunAbortedException {
        if (setback.symptom == null) {
            return setback;
        }
        for (String name : scenario.buildsOn()) {
            Optional<String> blocker = casebook.blocker(scenario, setback.symptom);
            boolean blamed = blocker.isEmpty() && setback.kind != Setback.Kind.NOT_APPLICABLE;
            if (blamed && !casebook.knows(name) && scout.isInReach()) {
                examine(Scenario.builtIn(name));
            }
        }
        return casebook.blocker(scenario, setback.symptom)
                .map(setback::blockedBy)
                .orElse(setback);
    }

    private static Result result(
            Scenario scenario, @Nullable Setback setback, List<String> transcript, Duration time, int tries) {
        if (setback == null) {
            return new Result(scenario, Verdict.PASSED, "", OptionalInt.empty(), List.of(), transcript, time, tries);
        }
        Verdict unmet = scenario.isRequired() ? Verdict.FAILED : Verdict.WARNED;
        return new Result(
                scenario,
                setback.kind == Setback.Kind.NOT_APPLICABLE ? Verdict.SKIPPED : unmet,
                String.valueOf(setback.getMessage()),
                setback.line == 0 ? OptionalInt.empty() : OptionalInt.of(setback.line),
                setback.symptom == null ? List.of() : setback.symptom.mismatches(),
                transcript,
                time,
                tries);
    }
}
