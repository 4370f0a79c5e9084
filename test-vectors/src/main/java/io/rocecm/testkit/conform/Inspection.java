package io.rocecm.testkit.conform;

import java.math.BigInteger;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Compares a message from the peer with what is wanted of it, field by field. */
final class Inspection {
    /** Linux drops a message in which any of these is not as in our own. */
    private static final List<String> ENVELOPE = List.of(
            "icrc",
            "ip.checksum",
            "bth.opcode",
            "bth.version",
            "bth.destinationQp",
            "deth.queueKey",
            "mad.length",
            "mad.baseVersion",
            "mad.managementClass",
            "mad.classVersion",
            "mad.method");

    private static final long LIMITED_MEMBER_KEY = 0x7FFF;

    private final CmPacket seen;
    private final Set<Mismatch> mismatches = new LinkedHashSet<>();
    private int firstLine;

    Inspection(CmPacket seen) {
        this.seen = seen;
    }

    /** What every message must get right, apart from the fields about which the step has its own opinion. */
    void checkBasics(Conversation conversation, ScenarioStep.Expect step) {
        CmPacket model = CmPacket.blank(seen.type);
        Map<String, Long> wanted = new LinkedHashMap<>();
        ENVELOPE.forEach(name -> wanted.put(name, model.get(name)));
        if (seen.get("bth.partitionKey") != LIMITED_MEMBER_KEY) {
            wanted.put("bth.partitionKey", model.get("bth.partitionKey"));
        }
        wanted.putAll(conversation.idsOwedBy(seen));
        step.terms().stream()
                .filter(term -> term.relation() == ScenarioStep.Relation.EQUAL)
                .forEach(term -> wanted.remove(term.slot().name()));
        wanted.forEach((name, value) ->
                check(step.line(), Slot.of(seen.type, name), ScenarioStep.Relation.EQUAL, BigInteger.valueOf(value)));
    }

    void checkRepeats(CmPacket original, int line) {
        for (Slot slot : Slot.all(seen.type)) {
            if (slot.base() == CmPacket.MAD || slot.base() == CmPacket.BODY) {
                check(line, slot, ScenarioStep.Relation.EQUAL, original.get(slot));
            }
        }
    }

    void check(int line, Slot slot, ScenarioStep.Relation relation, BigInteger wanted) {
        if (!relation.holds(seen.get(slot), wanted)) {
            firstLine = mismatches.isEmpty() ? line : firstLine;
            mismatches.add(new Mismatch(slot.name(), relation.words + slot.show(wanted), slot.show(seen.get(slot))));
        }
    }

    /** Throws if any check so far has failed. */
    void conclude() throws Setback {
        if (!mismatches.isEmpty()) {
            throw new Setback(
                    Setback.Kind.WRONG,
                    firstLine,
                    "the " + seen.type + " is not as wanted",
                    Symptom.wrong(seen, List.copyOf(mismatches)));
        }
    }
}
