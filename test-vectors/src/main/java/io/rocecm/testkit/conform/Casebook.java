package io.rocecm.testkit.conform;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What the scenarios so far have shown of the peer, so that each fault is laid at one door. */
final class Casebook {
    /** A symptom, and the first scenario that showed it. */
    private record Case(String scenario, Symptom symptom) {}

    private final Map<String, Optional<Case>> played = new HashMap<>();
    private final List<PeerFinding> findings = new ArrayList<>();

    boolean knows(String scenario) {
        return played.containsKey(scenario);
    }

    void onPlayed(Scenario scenario, @Nullable Symptom symptom) {
        played.put(
                scenario.name(),
                Optional.ofNullable(symptom)
                        .map(seen -> new Case(blocker(scenario, seen).orElse(scenario.name()), seen)));
    }

    /** A scenario that this one builds on, and that stopped in the same way. */
    Optional<String> blocker(Scenario scenario, Symptom symptom) {
        return scenario.buildsOn().stream()
                .flatMap(name -> played.getOrDefault(name, Optional.empty()).stream())
                .filter(earlier -> earlier.symptom.explains(symptom))
                .map(Case::scenario)
                .findFirst();
    }

    void add(PeerFinding finding) {
        for (int i = 0; i < findings.size(); i++) {
            if (findings.get(i).isSameFault(finding)) {
                findings.set(i, findings.get(i).and(finding));
                return;
            }
        }
        findings.add(finding);
    }

    List<PeerFinding> worstFirst() {
        return findings.stream()
                .sorted(Comparator.comparing(PeerFinding::verdict).thenComparing(PeerFinding::harm))
                .toList();
    }
}
