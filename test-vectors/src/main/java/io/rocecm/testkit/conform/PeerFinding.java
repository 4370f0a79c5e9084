package io.rocecm.testkit.conform;

import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** One distinct fault of the peer, and the scenarios that failed or warned because of it. Immutable. */
public final class PeerFinding {
    private final List<Result> results;
    private final Symptom symptom;
    private final Optional<Scenario.Effect> effect;

    PeerFinding(Result result, Symptom symptom) {
        this(List.of(result), symptom, result.scenario().effect(symptom));
    }

    private PeerFinding(List<Result> results, Symptom symptom, Optional<Scenario.Effect> effect) {
        this.results = results;
        this.symptom = symptom;
        this.effect = effect;
    }

    /** At least one, in the order in which they ran. All have the same verdict. */
    public List<Result> results() {
        return results;
    }

    /** What the fault would do to a Linux peer, if the scenario says. */
    public Optional<String> effect() {
        return effect.map(known -> known.remark().text());
    }

    /** Those of the first scenario's {@linkplain Scenario#catches known defects} that fit what was seen. */
    public List<String> causes() {
        return results.get(0).scenario().causes(symptom);
    }

    Verdict verdict() {
        return results.get(0).verdict();
    }

    Scenario.Harm harm() {
        return effect.map(Scenario.Effect::harm).orElse(Scenario.Harm.SERIOUS);
    }

    boolean isSameFault(PeerFinding other) {
        return effect.isPresent()
                && effect().equals(other.effect())
                && verdict() == other.verdict()
                && symptom.explains(other.symptom);
    }

    PeerFinding and(PeerFinding other) {
        return new PeerFinding(
                Stream.concat(results.stream(), other.results.stream()).toList(), symptom, effect);
    }
}
